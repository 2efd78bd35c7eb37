import type { Assessment, Gate, PatchedTree } from '../evidence/gate.ts';
import { Unavailable } from '../workspace/unavailable.ts';
import { allEnded, type Floor } from './floor.ts';
import type { Step } from './steps.ts';

/** One patch's claim on the machine, among others that are judged at the same time. */
export interface Turn {
  /** Missing where there is one job at a time. */
  share?: Floor['share'];
  /** Waits for the patches before this one too, so that verdicts come in order. */
  alone: Floor['alone'];
}

export const ONLY_TURN: Turn = { alone: (work) => work() };

/** There is none where the gate must still be run alone. */
type Screening = Assessment | undefined;

/**
 * Runs those gates side by side that can be. Load can make a good patch look slow or broken, so each gate
 * says what it believes of that.
 */
export function screenGates(
  gates: Gate[],
  tree: PatchedTree,
  { share }: Turn,
  step: Step,
): Promise<Screening[]> {
  const screenOne = async ({ check, screen }: Gate): Promise<Screening> => {
    if (!screen || !share) return undefined;
    const attempt = async (): Promise<Assessment | undefined> =>
      screen(tree).catch((error: unknown) => {
        if (error instanceof Unavailable) return undefined;
        throw error;
      });
    return share(() => step(check.name, attempt, (each) => each?.summary ?? 'to be run alone'));
  };
  return allEnded(gates.map(screenOne));
}
