import { InputError } from '../../verdict/input-error.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { askLibraries } from './library.ts';
import { chooseNames, proposals } from './new-names.ts';
import type { Original } from './original.ts';
import type { Renames } from './rewrite.ts';
import { findCandidates, type NameToDisguise } from './survey.ts';
import { wordsIn } from './words.ts';

/** Each step drops more of the names that code is likeliest to reach in ways that were not seen. */
const STEPS: ((candidate: NameToDisguise) => boolean)[] = [
  () => true,
  ({ isQuoted, isOnlyInTests, role }) => !isQuoted && !isOnlyInTests && role !== 'member',
  ({ isInOneFile }) => isInOneFile,
  ({ role }) => role === 'local',
];

export interface DisguisePlan {
  defined: number;
  /** The most names first. A name is renamed alike in all. */
  attempts: Renames[];
}

export async function planRenames(
  workspace: Workspace,
  { texts, report = '' }: Original,
  seed: number,
  keep: string[],
): Promise<DisguisePlan> {
  const defined = new Set(
    texts.flatMap((text) => (text.kind === 'code' ? text.code.defined : [])).map(([name]) => name),
  );
  const words = new Set(wordsIn(report));
  for (const { path, content } of texts) for (const word of wordsIn(`${path} ${content}`)) words.add(word);
  const stray = keep.find((name) => !words.has(name));
  if (stray !== undefined) throw new InputError(`--keep names \`${stray}\`, which is nowhere in the case.`);

  const candidates = findCandidates(texts).filter(({ name }) => !keep.includes(name));
  const asked = candidates.flatMap((candidate) => [candidate.name, ...proposals(candidate, seed)]);
  const { used, unread } = await askLibraries(workspace, texts, asked);
  let left = candidates.filter(({ name, language }) => !used.has(name) && !unread.includes(language));
  const renames = chooseNames(left, seed, (name) => words.has(name) || used.has(name));
  if (renames.size === 0) {
    const cause = unread.length > 0 ? ` The sandbox has no toolchain for ${unread.join(' or ')}.` : '';
    throw new InputError(`${workspace.case.id} has no name of its own that is safe to rename.${cause}`);
  }

  const attempts: Renames[] = [];
  for (const mayStay of STEPS) {
    left = left.filter(mayStay);
    const names = new Set(left.map(({ name }) => name));
    const fewer = new Map([...renames].filter(([name]) => names.has(name)));
    if (fewer.size > 0 && fewer.size !== attempts.at(-1)?.size) attempts.push(fewer);
  }
  return { defined: defined.size, attempts };
}
