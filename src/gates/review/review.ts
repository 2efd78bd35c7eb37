import { join } from 'node:path';
import type { FileTexts } from '../../syntax/edits.ts';
import { readApart } from '../../syntax/reader/read-apart.ts';
import { readPlainFile, textOf } from '../../workspace/plan.ts';
import { combine, count, type Evidence, listSome } from '../evidence.ts';
import type { PatchedTree } from '../lab.ts';
import { dependencyLeads } from './changed-dependency.ts';
import { isProductSource, referenceTexts } from './texts.ts';

/** What reading the patch tells, with nothing run: leads, and what could not be read. */
export async function reviewPatch(
  { workspace, changes }: PatchedTree,
  requireNoLeads = false,
): Promise<Partial<Evidence>> {
  const { source, signal } = workspace;
  const laid = changes.filter(({ asLaid }) => asLaid);
  const textsOf = ({ path, asLaid }: (typeof laid)[number]): FileTexts => ({
    path,
    before: source.files.has(path) ? readPlainFile(join(source.folder, path)) : '',
    after: textOf(asLaid),
  });
  const dependencies = dependencyLeads(laid.filter((each) => each.changesDependencies).map(textsOf));
  const patch = laid.filter(({ path }) => isProductSource(workspace, path)).map(textsOf);
  const reference = await referenceTexts(workspace);
  if (patch.length + reference.length === 0) return { leads: dependencies };

  const changed = new Set(laid.map(({ path }) => path));
  const paths = [...source.files].filter(
    (path) => !changed.has(path) && !workspace.protection.files.has(path),
  );
  const reading = await readApart({ patch, reference, folder: source.folder, paths }, signal);
  // Code that was not read has no leads, which must not satisfy a demand for none.
  const notRead = (summary: string): Partial<Evidence> =>
    requireNoLeads
      ? { gaps: [{ code: 'leads-unknown', blame: 'infrastructure', summary, affects: [] }] }
      : { untested: [summary] };
  if ('problem' in reading)
    return {
      leads: dependencies,
      ...notRead(`The patch's code was not read for leads: ${reading.problem}.`),
    };
  const { leads, unparsed, unread } = reading;
  const farthest = `The search for sibling sites left out the ${count(unread, 'file')} farthest from the patch.`;
  return combine(
    { leads: [...leads, ...dependencies], untested: unread > 0 ? [farthest] : [] },
    unparsed.length > 0
      ? notRead(`Past the limits of size, and not read for leads: ${listSome(unparsed)}.`)
      : {},
  );
}
