import type { FunctionEdit } from '../edits.ts';
import type { Fragment } from '../outline.ts';
import type { SameFlaw } from './same-flaw.ts';
import type { Shape } from './shape.ts';

/** Code that the patch shows to have been unsafe as it stood. */
export interface FixedSite {
  edit: FunctionEdit;
  /** In the patched file where it has a guard, and else in the base's. */
  fragment: Fragment;
  shape: Shape;
  /** The check that now protects it. Missing where the patch replaced it. */
  guard?: Fragment;
  /** The variables that both it and its guard use. */
  guarded: string[];
  /** False where it may be no more than the neighbor of a fix, or code that was tidied. */
  isDirect: boolean;
  /** Where the patch shows what the flaw is, all that has it. */
  sameFlaw?: SameFlaw;
}
