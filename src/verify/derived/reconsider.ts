import { combine } from '../../evidence/evidence.ts';
import type { TriedCall } from '../../evidence/tried-call.ts';
import { OWN_TESTS, type OwnTestsAssessment } from '../../gates/own-tests/own-tests-gate.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { type Assessed, asGap, doubtFailures } from '../examination.ts';
import type { BuiltPatch, StageContext } from '../stages.ts';
import { asClause } from './lenient.ts';

/** An unexpected error leaves the first look standing, as a failed search does. */
function afterError(first: OwnTestsAssessment, error: unknown): OwnTestsAssessment {
  if (error instanceof Unavailable) return { ...first, ...asGap(error) };
  const { message, stack } = error instanceof Error ? error : new Error(String(error));
  const untested = [`The patch's tests could not be weighed by their calls: ${asClause(message)}.`];
  return { ...first, ...combine(first, { untested, log: [`${stack}\n`] }) };
}

/** The checks, with the patch's own tests weighed again by what their calls did on both trees. */
export async function reconsiderOwnTests(
  checked: Assessed[],
  tried: TriedCall[],
  { tree, staleDependencies }: BuiltPatch,
  { scheduler }: StageContext,
): Promise<Assessed[]> {
  const own = checked.find(({ check }) => check === OWN_TESTS);
  const first = own?.assessment as OwnTestsAssessment | undefined;
  const reconsider = first?.reconsider;
  if (!reconsider || tried.length === 0) return checked;
  const second = await scheduler
    .alone(() => reconsider(tried))
    .catch((error: unknown) => {
      tree.workspace.signal?.throwIfAborted();
      return afterError(first, error);
    });
  if (!second) return checked;
  const assessment = doubtFailures(second, OWN_TESTS.name, staleDependencies);
  return checked.map((each) => (each === own ? { ...each, assessment } : each));
}
