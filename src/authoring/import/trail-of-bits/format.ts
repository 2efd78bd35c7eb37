import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { STEP_NAMES } from '../../../case/rules.ts';
import { checkFile, MIB, parseAs } from '../../../store/json-file.ts';
import { type DraftFile, oneLine } from '../../draft.ts';
import { REPORT_FILE } from '../../identity.ts';
import { storedName } from '../../stored-copy.ts';
import type { FileFormat, Imported } from '../format.ts';
import { commandOf, FAILED, FIXED_ENV, HELPERS_FOLDER, REACHED, SCRIPT, SCRIPT_FILE } from './commands.ts';
import { differencesOf } from './differences.ts';
import { readHelpers } from './helpers.ts';
import { readPins } from './pins.ts';
import { type PlanCheck, planSchema } from './plan.ts';

const PATCH_FILE = 'patches/candidate.diff';
const MAX_PLAN_BYTES = 4 * MIB;

function meaningOf(check: PlanCheck): object {
  const shows = { exit: FAILED };
  if (check.kind === 'security') return { kind: 'new-flaw', run: commandOf(check, 'asserts'), shows };
  if (check.kind !== 'exploit' && check.kind !== 'variant')
    return { kind: 'behavior', run: commandOf(check) };
  const kind = check.kind === 'exploit' ? 'reproducer' : 'path';
  return { kind, run: commandOf(check, 'asserts_once_reached'), shows, reached: REACHED };
}

const asCheck = (check: PlanCheck): object => ({
  // No id of a plan has a space, so this name is free.
  name: STEP_NAMES.includes(check.id) ? `${check.id} check` : check.id,
  ...meaningOf(check),
  timeout: `${check.timeout_seconds}s`,
});

/** A comparison takes files. An empty one has few neighbors, and its name tells which check a finding is about. */
const blankInput = ({ id }: PlanCheck): string => `inputs/output-of/${id}`;

const asComparison = (check: PlanCheck): object => ({
  run: `: "$INPUT" && ${commandOf(check, `stream ${check.compare_stream}`)}`,
  benign: blankInput(check),
});

const purposeOf = ({ kind, rationale, covers }: PlanCheck): string =>
  `${kind}: ${rationale}${covers.length > 0 ? ` Covers: ${covers.join('; ')}` : ''}`;

async function read(data: unknown, file: string): Promise<Imported> {
  await checkFile(file, MAX_PLAN_BYTES);
  const plan = parseAs(planSchema, data, file, 'a valid plan');
  const planFile = realpathSync(file);
  const pins = await readPins(plan, dirname(planFile));
  // Every check can read the helpers, so the patch stays out, as does a checkout that may hold it.
  const leftOut = [planFile, pins.repository, pins.patchFile ?? []].flat();
  const helpers = await readHelpers(plan, dirname(planFile), leftOut);
  const compared = plan.checks.filter(({ compare_stream }) => compare_stream);
  const report = [
    `# ${oneLine(plan.finding.id)}`,
    plan.finding.summary,
    `Evidence level: ${plan.evidence_level}.`,
  ].join('\n\n');
  return {
    id: plan.case_id,
    patch: PATCH_FILE,
    differences: differencesOf(plan, pins, helpers),
    fields: {
      title: oneLine(plan.finding.summary),
      report: REPORT_FILE,
      source: { git: pins.repository, rev: pins.base },
      env: { ...FIXED_ENV, PPV_CASE_ID: plan.case_id },
      checks: plan.checks.map(asCheck),
      compare: compared.map(asComparison),
    },
    comments: {
      source: `The commit that the plan pins for ${plan.base_ref}. Its patch is ${PATCH_FILE}: a candidate, and so no \`reference\`.`,
      env: "What the plan's runner sets for every check.",
      compare: 'The output of each behavior check must stay as it is on the base.',
      ...Object.fromEntries(plan.checks.map((check, index) => [`checks.${index}`, purposeOf(check)])),
    },
    files: new Map<string, DraftFile>([
      [REPORT_FILE, { content: `${report}\n` }],
      [PATCH_FILE, { content: pins.patch }],
      [SCRIPT_FILE, { content: SCRIPT }],
      ...compared.map((check) => [blankInput(check), { content: '' }] as const),
      ...[...helpers.files].map(
        ([path, helper]) => [join(HELPERS_FOLDER, storedName(path)), helper] as const,
      ),
    ]),
  };
}

export const trailOfBits: FileFormat = {
  name: 'a Trail of Bits post-patch-validation plan',
  flags: [],
  recognizes: (data) =>
    ['base_ref', 'expected_base_commit', 'expected_patch_sha256'].some((key) => key in Object(data)),
  read,
};
