import { posix } from 'node:path';
import { attempt } from 'es-toolkit/util';
import { z } from 'zod';

/** One thing that an analyzer objects to. */
export interface Warning {
  rule: string;
  level: string;
  message: string;
  /** As the analyzer gave it: absolute, or from where it ran. */
  file?: string;
  line?: number;
  isSuppressed: boolean;
}

// The parts of SARIF 2.1.0 that are read. Some tools write null for what they leave out.
const text = z.string().nullish();
const whole = z.number().int().nullish();
const texts = z.record(z.string(), z.object({ text })).nullish();
const artifact = z.object({ uri: text, uriBaseId: text, index: whole });
const rule = z.object({
  id: text,
  messageStrings: texts,
  shortDescription: z.object({ text }).nullish(),
  defaultConfiguration: z.object({ level: text }).nullish(),
});
const component = z.object({ rules: z.array(rule).nullish(), globalMessageStrings: texts });
const place = z.object({
  artifactLocation: artifact.nullish(),
  region: z.object({ startLine: whole }).nullish(),
});
const result = z.object({
  ruleId: text,
  ruleIndex: whole,
  rule: z.object({ id: text, index: whole, toolComponent: z.object({ index: whole }).nullish() }).nullish(),
  kind: text,
  level: text,
  baselineState: text,
  message: z.object({ text, id: text, arguments: z.array(z.string()).nullish() }),
  locations: z.array(z.object({ physicalLocation: place.nullish() })).nullish(),
  suppressions: z.array(z.object({ status: text })).nullish(),
});
const run = z.object({
  tool: z.object({ driver: component, extensions: z.array(component).nullish() }),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().nullish() })).nullish(),
  originalUriBaseIds: z.record(z.string(), artifact).nullish(),
  artifacts: z.array(z.object({ location: artifact.nullish() })).nullish(),
  // With no list, as against an empty one, nothing was scanned.
  results: z.array(result),
});
const log = z.object({ version: z.literal('2.1.0'), runs: z.array(run).min(1) });

type SarifRun = z.output<typeof run>;
type SarifResult = z.output<typeof result>;

const DEEPEST_BASE = 8;
const NO_OBJECTION = ['pass', 'notApplicable', 'informational'];

const isObjection = ({ kind, baselineState }: SarifResult): boolean =>
  !NO_OBJECTION.includes(kind ?? 'fail') && baselineState !== 'absent';

/** Some tools write a plain path. */
const decoded = (uri: string): string => attempt(() => decodeURIComponent(uri))[1] ?? uri;

function pathOf(given: z.output<typeof artifact> | null | undefined, from: SarifRun): string | undefined {
  let location = given?.uri ? given : from.artifacts?.[given?.index ?? -1]?.location;
  let path = '';
  for (let depth = 0; location && depth < DEEPEST_BASE && !path.startsWith('/'); depth++) {
    path = posix.join(decoded((location.uri ?? '').replace(/^file:(\/\/[^/]*)?/, '')), path);
    location = from.originalUriBaseIds?.[location.uriBaseId ?? ''];
  }
  return path && path !== '.' ? path : undefined;
}

function warningOf(found: SarifResult, from: SarifRun): Warning {
  const owner = from.tool.extensions?.[found.rule?.toolComponent?.index ?? -1] ?? from.tool.driver;
  const id = found.ruleId ?? found.rule?.id;
  const described =
    owner.rules?.[found.ruleIndex ?? found.rule?.index ?? -1] ?? owner.rules?.find((each) => each.id === id);
  const { text: given, id: key, arguments: values } = found.message;
  const stored = described?.messageStrings?.[key ?? ''] ?? owner.globalMessageStrings?.[key ?? ''];
  const template = given ?? (stored ?? described?.shortDescription)?.text ?? '';
  const where = found.locations?.[0]?.physicalLocation;
  const line = where?.region?.startLine ?? 0;
  return {
    rule: id ?? described?.id ?? '',
    level: found.level ?? described?.defaultConfiguration?.level ?? 'warning',
    message: values
      ? template.replace(/\{\{|\}\}|\{(\d+)\}/g, (all, index?: string) =>
          index ? (values[Number(index)] ?? all) : all.slice(1),
        )
      : template,
    file: pathOf(where?.artifactLocation, from),
    line: line > 0 ? line : undefined,
    isSuppressed: found.suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted') ?? false,
  };
}

/** The warnings of a SARIF 2.1.0 log, or why it is no evidence. */
export function readSarif(output: string): { warnings: Warning[] } | { problem: string } {
  // A script runner prints a banner before the log, and an analyzer may print a count after it.
  const start = Math.max(0, output.search(/^\uFEFF?[ \t]*\{/m));
  const [notJson, json] = attempt(() => JSON.parse(output.slice(start, output.lastIndexOf('}') + 1).trim()));
  if (notJson) return { problem: output.trim() ? 'it is not a JSON object' : 'it is empty' };
  const { data, error } = log.safeParse(json);
  if (!data) return { problem: `its \`${error.issues[0]?.path.join('.')}\` is not as SARIF 2.1.0 has it` };
  if (data.runs.some(({ invocations }) => invocations?.some((each) => each.executionSuccessful === false)))
    return { problem: 'it says that the analyzer did not finish' };
  const warningsIn = (from: SarifRun): Warning[] =>
    from.results.filter(isObjection).map((found) => warningOf(found, from));
  return { warnings: data.runs.flatMap(warningsIn) };
}
