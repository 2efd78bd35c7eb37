import { once } from 'es-toolkit/function';
import {
  ALL_QUESTIONS,
  combine,
  count,
  type Evidence,
  isSound,
  listSome,
  tellingLines,
} from '../evidence/evidence.ts';
import type { Assessment, Gate, Listed, PatchedTree } from '../evidence/gate.ts';
import { buildPatched, type PatchedBuild, refuseUnfit } from '../gates/build/patched.ts';
import { OWN_TESTS } from '../gates/own-tests/own-tests-gate.ts';
import { reviewPatch } from '../gates/review/review.ts';
import { measureStrength, type StrengthOptions } from '../gates/strength/strength.ts';
import type { Change } from '../store/change.ts';
import type { Gap, Strength } from '../verdict/verdict.ts';
import { Unavailable } from '../workspace/unavailable.ts';
import { type Workspace, withOwnLayers } from '../workspace/workspace.ts';
import type { Baseline } from './baseline.ts';
import { recordChange } from './record-change.ts';
import type { Step } from './steps.ts';
import { ONLY_TURN, screenGates, type Turn } from './turn.ts';

/** All that was learned about one patch, gate by gate. */
export interface Examination {
  repairs: string[];
  /** Whether the patch applied and built. Null if it was never tried. */
  built: boolean | null;
  build: Evidence;
  checks: { check: Listed; assessment: Assessment }[];
  /** What was learned of the patch's own lines, by the name of the step. */
  readings?: Record<string, Evidence>;
  strength?: Strength;
  /** Missing where the patch did not apply. */
  change?: Change;
}

export interface Asked extends StrengthOptions {
  requireNoLeads: boolean;
}

/** For an error that means evidence could not be had. Any other error is thrown on. */
function asGap(error: unknown): Evidence {
  if (!(error instanceof Unavailable)) throw error;
  const { code, blame, message, output } = error;
  const gap: Gap = {
    code,
    blame,
    summary: message,
    affects: ALL_QUESTIONS,
    detail: tellingLines(output) || undefined,
  };
  return combine({ gaps: [gap], log: output ? [output] : [] });
}

/** For a step whose failure is told later, as each patch's gap. */
export function ignoreGap(error: unknown): undefined {
  if (!(error instanceof Unavailable)) throw error;
}

export const notExamined = (error: unknown): Examination => ({
  repairs: [],
  built: null,
  build: asGap(error),
  checks: [],
});

/** Spares the user the base's set-up and tests, for a patch that does not even apply. */
export async function turnAway(workspace: Workspace, diff: Uint8Array): Promise<Examination | undefined> {
  const refused = await withOwnLayers(workspace, (own) => refuseUnfit(own, diff));
  return refused && { repairs: refused.repairs, built: false, build: refused.evidence, checks: [] };
}

/** A patch that ran against the base's dependencies may fail for that reason alone. */
function doubtFailures<E extends Evidence>(evidence: E, name: string, stale: string[]): E {
  const doubted = evidence.findings.filter(({ kind }) => kind !== 'tampering');
  const blamed = evidence.gaps.filter(({ blame, code }) => blame === 'patch' && code !== 'sanitizer-lost');
  const [first] = [...doubted.map(({ summary, proof }) => ({ summary, detail: proof })), ...blamed];
  if (stale.length === 0 || !first) return evidence;
  const gap: Gap = {
    code: 'dependencies-changed',
    blame: 'patch',
    summary: `\`${name}\` fails, but the patch changes what \`setup\` installs (${listSome(stale)}), and ran with the base's. Read that change, then pass --trust-setup.`,
    affects: ALL_QUESTIONS,
    detail: [first.summary, first.detail ?? ''].join('\n').trim(),
  };
  return {
    ...evidence,
    findings: evidence.findings.filter((finding) => !doubted.includes(finding)),
    gaps: [...evidence.gaps.filter((other) => !blamed.includes(other)), gap],
  };
}

/** Begins at once where there are cores to spare, so that a lone patch does not end on it. */
function prepareReview(tree: PatchedTree, asked: Asked, { share, alone }: Turn): () => Promise<Evidence> {
  const review = once(async () =>
    combine(await (share ?? alone)(() => reviewPatch(tree, asked.requireNoLeads))),
  );
  // A failure is thrown when the review is asked for.
  if (share) review().catch(() => {});
  return review;
}

/** What the patch's own lines tell, and how much the checks prove of them. */
async function readLines(
  tree: PatchedTree,
  review: Evidence,
  checks: Examination['checks'],
  asked: Asked,
  step: Step,
  { alone }: Turn,
): Promise<Pick<Examination, 'readings' | 'strength'>> {
  if (!asked.mutate && !asked.requireCoverage) return { readings: { review } };
  const { strength, evidence } = await alone(() =>
    step(
      'strength',
      () =>
        measureStrength(
          tree,
          checks.map(({ assessment }) => assessment),
          asked,
        ),
      ({ strength }) =>
        strength
          ? `${strength.survivors.length} of ${count(strength.mutants, 'mutant')} survived`
          : 'coverage measured',
    ),
  );
  return { readings: { review, strength: evidence }, strength };
}

async function buildInTurn(
  build: () => Promise<PatchedBuild>,
  { share, alone }: Turn,
): Promise<PatchedBuild> {
  const beside = await share?.(build);
  return beside && !beside.evidence.gaps.some(({ code }) => code === 'timeout') ? beside : alone(build);
}

async function runGates(
  gates: Gate[],
  tree: PatchedTree,
  turn: Turn,
  step: Step,
): Promise<Examination['checks']> {
  const screened = await screenGates(gates, tree, turn, step);
  const finish = async (): Promise<Examination['checks']> => {
    const checks: Examination['checks'] = [];
    for (const [index, { check, assess }] of gates.entries()) {
      const attempt = (): Promise<Assessment> =>
        assess(tree).catch((error: unknown) => ({ ...asGap(error), summary: 'could not be run', ran: true }));
      const assessment = screened[index] ?? (await step(check.name, attempt, ({ summary }) => summary));
      checks.push({ check, assessment });
    }
    return checks;
  };
  return screened.includes(undefined) ? turn.alone(finish) : finish();
}

/** Builds one patch over the base, and takes it through every gate. Without `asked`, as in a replay, its lines are not read. */
export function examine(
  { workspace, base, gates, reinstall }: Baseline,
  diff: Uint8Array,
  step: Step,
  asked?: Asked,
  turn = ONLY_TURN,
): Promise<Examination> {
  const runsOwnTests = gates.some(({ check }) => check === OWN_TESTS);
  return withOwnLayers(workspace, async (own) => {
    const build = (): Promise<PatchedBuild> =>
      step(
        'build',
        () => buildPatched(own, base, diff, reinstall, runsOwnTests),
        ({ evidence }) => (isSound(evidence) ? 'ready' : 'failed'),
      );
    const { evidence, repairs, changes, tree, staleDependencies: stale } = await buildInTurn(build, turn);
    const review = tree && asked && prepareReview(tree, asked, turn);
    const checks = (tree ? await runGates(gates, tree, turn, step) : []).map(({ check, assessment }) => ({
      check,
      assessment: doubtFailures(assessment, check.name, stale),
    }));
    const untested =
      tree && stale.length > 0
        ? [`The patch's changes to ${listSome(stale)} were not installed. --trust-setup installs them.`]
        : [];
    const examination: Examination = {
      repairs,
      built: tree !== undefined,
      build: combine(doubtFailures(evidence, 'build', stale), { untested }),
      checks,
      ...(review && (await readLines(tree, await review(), checks, asked, step, turn))),
    };
    const all = combine(
      ...checks.map(({ assessment }) => assessment),
      ...Object.values(examination.readings ?? {}),
    );
    return { ...examination, change: changes && asked && recordChange(own, changes, all) };
  });
}
