import type { Proof } from '../../evidence/evidence.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { BehaviorChange, Pair } from '../behavior/confirm.ts';
import type { Observation } from '../worker/worker.ts';
import type { Material, Variants } from './json/variants.ts';

/** An input that is one small step from a benign one. */
export interface Neighbor<Input = Json> {
  input: Input;
  /** The benign input to shrink it towards. Left out where shrinking would make it malformed. */
  origin?: Input;
  /** The field that was changed. */
  path?: string;
  /** The inputs of a doubtful one are likely to be invalid, so a patch may refuse them though the reference does not. */
  neighborhood: { name: string; isDoubtful?: boolean };
}

/** What a tree says of the inputs that are worth trying. */
export interface Hints {
  /** Names of files that a valid input might ask for. */
  files?: string[];
  /** Numbers that the patch compares against. */
  bounds?: number[];
}

/** Tells for each input whether it still shows. It may answer for the first few alone. */
export type StillShows<Input> = (inputs: Input[]) => Promise<boolean[]>;

/** How to make, shrink and tell of one kind of input. */
export interface InputKind<Input extends Json = Json> {
  /** What messages call one. */
  noun: string;
  /** Left out where a fuzzer makes them. */
  variants?(material: Material): Variants;
  /** The likeliest to be valid first. */
  neighbors(benign: Input[], hints: Hints, most: number): Neighbor<Input>[];
  shrink(input: Input, origin: Input, stillShows: StillShows<Input>): Promise<Input>;
  /** On one short line. */
  show(input: Input): string;
  /** As a finding's `input`, and back. */
  store(input: Input): Json;
  load(stored: Json): Input;
  /** @param refusals What the same tree answers to attacks. */
  isRefusal(observation: Observation, refusals: Observation[]): boolean;
  /** Equal for changed neighbors that are likely to have one cause. */
  causeOf(changed: Neighbor<Input> & BehaviorChange): unknown[];
  /** The proof of a change, and the runs for the log. */
  tellChange(change: Pair): Pick<Proof, 'proof' | 'onBase'> & { log: string };
  /** What the first of a group of neighbors does on each tree, as a sentence or two. */
  tellNeighbors(change: Pair, group: [Neighbor<Input>, ...Neighbor<Input>[]]): string;
}
