import { join } from 'node:path';
import { isSource } from '../../evidence/changed-files.ts';
import { count, type Evidence, listSome } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { languageOf } from '../../languages/files.ts';
import type { FileTexts } from '../../syntax/edits.ts';
import { readApart } from '../../syntax/parser-process.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { findCandidate, readDiff } from '../../workspace/patch-input.ts';
import { applyToSource, readPlainFile, readSource } from '../../workspace/plan.ts';
import type { Snapshot } from '../../workspace/snapshot.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { dependencyLeads } from './changed-dependency.ts';
import { forParser, inOwnFile, readChanged } from './changed-source.ts';
import { disguiseLeads, unreadLeads } from './hidden-code.ts';

const isProductSource = ({ protection }: Workspace, path: string): boolean =>
  isSource(path) && !protection.covers(path);

async function applyReference(workspace: Workspace, reference: string): Promise<FileTexts[]> {
  const patch = await readDiff(await findCandidate(reference), async () => workspace);
  const application = await applyToSource(workspace, patch);
  return (application.applied ? application.changes : [])
    .filter(({ kind, path }) => kind === 'modified' && isProductSource(workspace, path))
    .map(({ path }) => ({
      path,
      before: readSource(workspace.source, path),
      after: readPlainFile(join(application.into, path)),
    }));
}

const references = new WeakMap<Snapshot, Promise<FileTexts[]>>();

/** The source files that the case's reference changes, read once a run. None if it cannot be had. */
function referenceTexts(workspace: Workspace): Promise<FileTexts[]> {
  const { source, case: theCase } = workspace;
  if (!theCase.reference) return Promise.resolve([]);
  const texts =
    references.get(source) ??
    applyReference(workspace, theCase.reference).catch((error: unknown) => {
      if (error instanceof Unavailable || error instanceof InputError) return [];
      throw error;
    });
  references.set(source, texts);
  return texts;
}

/** A language may be listed before it has a grammar. */
function withNoGrammar(files: FileTexts[]): string[] {
  const paths = files.map(({ path }) => path).filter((path) => languageOf(path) && !languageOf(path)?.syntax);
  return paths.length > 0
    ? [`No leads were looked for in ${listSome(paths)}, which patchassay cannot parse.`]
    : [];
}

/** What reading the patch tells, with nothing run. Code that could not be read is a lead too. */
export async function reviewPatch(
  { workspace, changes }: PatchedTree,
  requireNoLeads = false,
): Promise<Partial<Evidence>> {
  const { source, protection, signal } = workspace;
  const laid = changes.flatMap(({ asLaid, changesDependencies }) =>
    asLaid ? { ...readChanged(workspace, asLaid), changesDependencies } : [],
  );
  const product = laid.filter(({ path }) => !protection.covers(path));
  const parsed = product.filter(({ parsedAs }) => parsedAs);
  const reference = await referenceTexts(workspace);

  const changed = new Set(laid.map(({ path }) => path));
  const paths = [...source.files].filter((path) => !changed.has(path) && !protection.files.has(path));
  const reading =
    parsed.length + reference.length === 0
      ? { leads: [], unparsed: [], unread: 0 }
      : await readApart({ patch: parsed.map(forParser), reference, folder: source.folder, paths }, signal);
  const hasFailed = 'problem' in reading;
  const why = hasFailed ? reading.problem : "it is past the parser's limits";
  const failed = parsed
    .filter(({ parsedAs = '' }) => hasFailed || reading.unparsed.some((path) => path === parsedAs))
    .map(({ path }) => path);

  // A lead can be marked as intended, so under a demand for none, what the parser gave up on is a gap.
  const summary = `${listSome(failed)} could not be read for leads: ${why}.`;
  const unknown: Gap = { code: 'leads-unknown', blame: 'infrastructure', summary, affects: [] };
  const unread = hasFailed ? 0 : reading.unread;
  const leftOut = `The search for sibling sites left out the ${count(unread, 'file')} farthest from the patch.`;
  return {
    leads: [
      ...disguiseLeads(product),
      ...(hasFailed ? [] : reading.leads.map((lead) => inOwnFile(lead, parsed))),
      ...unreadLeads(product, new Map(requireNoLeads ? [] : failed.map((path) => [path, why]))),
      ...dependencyLeads(laid.filter((each) => each.changesDependencies)),
    ],
    gaps: requireNoLeads && failed.length > 0 ? [unknown] : [],
    untested: [...withNoGrammar(product), ...(unread > 0 ? [leftOut] : [])],
  };
}
