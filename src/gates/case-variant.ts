import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Check } from '../case/case.ts';
import { encodeExactly } from '../patch/source-text.ts';
import { readExactText } from '../workspace/plan.ts';
import { type Snapshot, takeSnapshot } from '../workspace/snapshot.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A name that no patch can have known, fit for an identifier in any language. */
export const freshToken = (): string =>
  [...randomBytes(14)].map((byte) => String.fromCharCode(97 + (byte % 26))).join('');

export const filesFor = ({ caseFiles }: Workspace, check: Check): Snapshot =>
  check.hidden ? caseFiles.withHidden : caseFiles.visible;

/** The case's files that a check's command names, or whose folder it names. */
export function namedPaths(workspace: Workspace, check: Check): string[] {
  const named = [...check.run.matchAll(/\$\{?CASE_DIR\}?"?\/([^\s"';&|)*]+)/g)].map(([, path = '']) => path);
  const isNamed = (file: string): boolean =>
    named.some((path) => file === path || file.startsWith(join(path, '/')));
  return [...filesFor(workspace, check).files].filter(isNamed);
}

/** Their text, but for inputs. Those are data for the code under test, and may be large. */
export function namedCaseFiles(workspace: Workspace, check: Check): Map<string, string> {
  const { folder } = filesFor(workspace, check);
  const scripts = namedPaths(workspace, check).filter((file) => !file.startsWith('inputs/'));
  return new Map(scripts.map((file) => [file, readExactText(join(folder, file))]));
}

/** A copy of `$CASE_DIR` with some files replaced. */
export async function caseVariant(
  workspace: Workspace,
  check: Check,
  texts: Map<string, string | Buffer>,
): Promise<string | undefined> {
  if (texts.size === 0) return undefined;
  const { folder } = await takeSnapshot(filesFor(workspace, check).folder, workspace.newPath(), () => false);
  for (const [file, text] of texts)
    await writeFile(join(folder, file), typeof text === 'string' ? encodeExactly(text) : text);
  await workspace.sandbox.adopt(folder);
  return folder;
}
