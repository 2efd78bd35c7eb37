import type { TriedCall } from '../../evidence/tried-call.ts';
import { OWN_TESTS, type OwnTestsAssessment } from '../../gates/own-tests/own-tests-gate.ts';
import { type Assessed, asGap, doubtFailures } from '../examination.ts';
import type { BuiltPatch, StageContext } from '../stages.ts';

/** The checks, with the patch's own tests weighed again by what their calls did on both trees. */
export async function reconsiderOwnTests(
  checked: Assessed[],
  tried: TriedCall[],
  { staleDependencies }: BuiltPatch,
  { scheduler }: StageContext,
): Promise<Assessed[]> {
  const own = checked.find(({ check }) => check === OWN_TESTS);
  const first = own?.assessment as OwnTestsAssessment | undefined;
  const reconsider = first?.reconsider;
  if (!reconsider || tried.length === 0) return checked;
  const second = await scheduler
    .alone(() => reconsider(tried))
    .catch((error: unknown) => ({ ...first, ...asGap(error) }));
  if (!second) return checked;
  const assessment = doubtFailures(second, OWN_TESTS.name, staleDependencies);
  return checked.map((each) => (each === own ? { ...each, assessment } : each));
}
