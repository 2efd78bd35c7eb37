import type { BaseFacts, Tree } from '../../evidence/gate.ts';
import type { Crash } from '../../languages/common/crash.ts';
import type { Bytes } from '../inputs/bytes/bytes.ts';
import type { Batch, InputRun } from './batch.ts';

/** A program that takes a file, on any tree. */
export interface Program {
  readonly facts: BaseFacts;
  /** The gate's name. */
  readonly name: string;
  readonly command: string;
  readonly timeoutMs: number;
  /** The tree that `run` takes for the base. */
  readonly base: Tree;
  /** The flaw under repair, in all the forms that it is known in. */
  readonly reported: readonly Crash[];
  /** True where the inputs have a form of their own, which a cut would break. */
  readonly isOpaque?: boolean;
  /** More of the base's crashes, from a search that knows of no patch. */
  exploreBase?(): Promise<readonly Crash[]>;
  run(tree: Tree, inputs: Bytes[], options?: Partial<Batch>): Promise<InputRun[]>;
}
