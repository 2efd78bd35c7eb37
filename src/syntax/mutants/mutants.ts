import type { Node } from '../../languages/common/nodes.ts';
import { parseFile } from '../parse.ts';
import { dropMargin, shiftComparison, shiftLimit } from './bounds.ts';
import { dropCondition, dropOperand, flipCondition } from './conditions.ts';
import type { Operator } from './operator.ts';
import { type Replacement, replaced } from './patched-file.ts';
import { revertHunk } from './revert-hunk.ts';
import { functionAround, nodesOn, type ParsedSource } from './source.ts';

/** Those whose survivors tell the most come first. */
const OPERATORS: Operator[] = [
  revertHunk,
  shiftComparison,
  dropCondition,
  dropOperand,
  shiftLimit,
  dropMargin,
  flipCondition,
];

/** A patch with one small change. */
export interface Mutant {
  path: string;
  line: number;
  /** The function that the change is in. */
  within?: string;
  /** As a `Mutation` has it. */
  difference: string;
  change: Replacement;
}

/** A token that the parser had to make up has no text. */
const FAULT = { rule: { any: [{ kind: 'ERROR' }, { regex: '^$' }] } };

const errorsIn = (root: Node | undefined): number =>
  root?.findAll(FAULT).filter((node) => node.parent()).length ?? 0;

/** The first of each list, then the second of each, and so on. */
const roundRobin = <T>(lists: T[][]): T[] =>
  lists
    .flatMap((list) => list.map((item, round) => ({ item, round })))
    .sort((a, b) => a.round - b.round)
    .map(({ item }) => item);

/** Up to `most` distinct mutants, shared fairly among operators and files, and how many more there would be. */
export function makeMutants(sources: ParsedSource[], most: number): { mutants: Mutant[]; leftOut: number } {
  if (most === 0) return { mutants: [], leftOut: 0 };
  const files = sources.map((source) => ({ source, nodes: nodesOn(source.root, source.written) }));
  const madeBy = (operator: Operator) =>
    files.map(({ source, nodes }) => operator(source, nodes).map((made) => ({ source, ...made })));
  const candidates = roundRobin(OPERATORS.map((operator) => roundRobin(madeBy(operator))));
  const mutants: Mutant[] = [];
  const known = new Set(sources.map(({ path, text }) => `${path}\0${text}`));
  for (const [index, { source, lines, difference, ...change }] of candidates.entries()) {
    const { path, text, root } = source;
    if (mutants.length === most) return { mutants, leftOut: candidates.length - index };
    const mutated = replaced(text, [change]);
    // Macros leave errors in a sound file's tree, so only more of them count.
    if (known.has(`${path}\0${mutated}`) || errorsIn(parseFile(path, mutated)) > errorsIn(root)) continue;
    known.add(`${path}\0${mutated}`);
    mutants.push({ path, line: lines[0], within: functionAround(source, ...lines), difference, change });
  }
  return { mutants, leftOut: 0 };
}
