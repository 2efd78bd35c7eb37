import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { combine, type Evidence } from '../evidence/evidence.ts';
import type { PatchedBuild } from '../gates/build/patched.ts';
import { isTestFile, languageOf } from '../languages/files.ts';
import { contentOf, decodeSource } from '../patch/source-text.ts';
import type { ChangedText, StoredChange } from '../store/change.ts';
import { placesIn } from '../verdict/places.ts';
import type { PlannedChange } from '../workspace/plan.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Examination } from './examination.ts';

const LARGEST_FILE_BYTES = 2 ** 20;
const MOST_CHARACTERS = 2 ** 24;
const MOST_KEPT_FILES = 30;

function textAt(file: string): string | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_FILE_BYTES) return undefined;
  const bytes = readFileSync(file);
  return contentOf(file, bytes) === 'text' ? decodeSource(bytes) : undefined;
}

/** The texts of the files that a patch changes, and of those that the evidence points into. */
function recordChange(
  { source, protection }: Workspace,
  changes: PlannedChange[],
  { findings, leads }: Evidence,
): StoredChange {
  const roleOf = (path: string): ChangedText['role'] =>
    protection.covers(path) || isTestFile(path) ? 'test' : languageOf(path) ? 'code' : 'other';
  const inBase = (path: string): string | undefined =>
    source.files.has(path) ? textAt(join(source.folder, path)) : undefined;
  let room = MOST_CHARACTERS;
  const files = changes.map(({ path, kind, asWritten }): ChangedText => {
    const about = { path, kind, role: roleOf(path) };
    if (room <= 0) return about;
    const before = kind === 'added' ? '' : inBase(path);
    const after = asWritten.action === 'copy' ? textAt(asWritten.from) : '';
    if (before === undefined || after === undefined) return about;
    room -= before.length + after.length;
    return { ...about, before, after };
  });

  const pointedAt = new Set([
    ...findings.flatMap(({ proof = '' }) =>
      placesIn(proof, source.files)
        .slice(0, 2)
        .map(({ file }) => file),
    ),
    ...leads.flatMap(({ file, line }) => (file && line ? file : [])),
  ]);
  for (const { path } of changes) pointedAt.delete(path);
  for (const path of [...pointedAt].slice(0, MOST_KEPT_FILES))
    files.push({ path, kind: 'kept', role: roleOf(path), after: inBase(path) });
  return { version: 1, files };
}

/** Adds those texts, while the patch's files are still there. */
export function withChangedFiles(
  workspace: Workspace,
  { changes }: PatchedBuild,
  examination: Examination,
): Examination {
  const { checks, readings = {} } = examination;
  const all = combine(...checks.map(({ assessment }) => assessment), ...Object.values(readings));
  return { ...examination, change: changes && recordChange(workspace, changes, all) };
}
