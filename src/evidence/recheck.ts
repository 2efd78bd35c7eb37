import { difference } from 'es-toolkit/array';
import type { TreeEdit } from '../workspace/lay.ts';
import type { ListedCheck, Tree } from './gate.ts';

/** The one difference that says nothing of behavior: the check could not compile the tree. */
export const UNBUILT = 'does not compile';

/** A cheap, repeatable part of a gate's evidence, which can tell another tree from the patched one. */
export interface Recheck {
  check: ListedCheck;
  /** True for the suite, behavior and maintainer checks, and benign inputs. */
  isValidUse: boolean;
  /** About how long one run takes. It only sets the order. */
  costMs: number;
  /** True for a search that is steered by the base, whose lines a coverage tool would take for the patch's. */
  runsBaseToo?: boolean;
  /** Laid over a tree before its build. Rechecks that hold the same array share that build. */
  edits?: TreeEdit[];
  /**
   * Runs once, in `tree.workspace`, and names each way in which the tree fares otherwise than the patch did.
   * One cause must get the same name every time, so that luck can be told from a real difference.
   */
  differences(tree: Tree): Promise<string[]>;
}

/** What is in one list and not in the other. */
export const apart = (onPatch: string[], onOther: string[]): string[] => [
  ...difference(onOther, onPatch),
  ...difference(onPatch, onOther).map((item) => `no longer: ${item}`),
];
