// Rules that span several keys, which the schema checks one at a time.

import { posix } from 'node:path';
import { FUZZERS } from '../languages/formats.ts';
import { RUNTIMES } from '../languages/runtimes.ts';
import type { WrittenCheck, WrittenSuite } from './check-schema.ts';
import { namesTest, reporting, safeExitsOf, suiteOf } from './checks.ts';
import { commandsOf, mentionsIn, topFolder } from './commands.ts';
import { type NamedDetector, optionProblems } from './detector-options.ts';
import { listedFiles } from './named-files.ts';
import { orList, type Path, type Problem, quote } from './problem.ts';
import type { WrittenCase } from './schema.ts';
import type { WrittenProbe } from './search-schema.ts';

export const STEP_NAMES = ['test', 'build', 'setup'];
const LOADABLE = RUNTIMES.flatMap(({ loads }) => Object.entries(loads));

/** Whether every command sees this file of the case. */
const isShown = (file: string): boolean => /^(checks|inputs)(\/|$)/.test(posix.normalize(file));

export function ruleProblems(written: Partial<WrittenCase>, detectors: NamedDetector[]): Problem[] {
  const { checks = [], services = [], probes = [] } = written;
  const suite = suiteOf(written);
  return [
    ...(suite ? under(['test'], [...reportProblems(suite), ...strayReport(suite, written)]) : []),
    ...checks.flatMap((check, index) =>
      under(['checks', index], [...checkProblems(check, written), ...strayReport(check, written)]),
    ),
    ...under(['checks'], duplicateNames(checks, 'check')),
    ...under(['services'], duplicateNames(services, 'service')),
    ...probes.flatMap((probe, index) => under(['probes', index], probeProblems(probe, detectors))),
    ...fileSearchProblems(written),
    ...hiddenProblems(written),
  ];
}

function checkProblems(check: WrittenCheck, written: Partial<WrittenCase>): Problem[] {
  if (check.kind === 'analysis') return [...nameProblems(check), ...analysisProblems(check)];
  const suite = suiteOf(written);
  const suiteIsBroken = 'test' in written && !suite;
  const ofFormat = suiteIsBroken && namesTest(check) ? [] : formatProblems(check, suite);
  return [...nameProblems(check), ...showsProblems(check), ...exitProblems(check), ...ofFormat];
}

function nameProblems({ name }: WrittenCheck): Problem[] {
  if (!STEP_NAMES.includes(name)) return [];
  return at(
    'name',
    `The name \`${name}\` is reserved for the case's own step. Choose another, such as \`${name}-check\`.`,
  );
}

function analysisProblems(check: WrittenCheck): Problem[] {
  return (['shows', 'format', 'reached', 'safeExits'] as const)
    .filter((key) => check[key] !== undefined)
    .flatMap((key) =>
      at(key, `An \`analysis\` check is judged by its SARIF alone, and takes no \`${key}\`. Remove it.`),
    );
}

function showsProblems({ kind, shows }: WrittenCheck): Problem[] {
  if (kind === 'behavior' || kind === 'maintainer') {
    if (shows === undefined) return [];
    return at(
      'shows',
      `A \`${kind}\` check passes or fails, and takes no \`shows\`. Remove it, or use \`kind: path\`.`,
    );
  }
  if (shows === undefined) {
    return at(
      'shows',
      `A \`${kind}\` check needs \`shows\`, which says how the flaw shows. Add one, such as \`shows: VULNERABLE\`.`,
    );
  }
  if (typeof shows === 'string' || Object.keys(shows).length === 1) return [];
  return at(
    'shows',
    '`shows` takes exactly one of `sanitizer`, `crash`, `test`, `signal`, `exit` and `timeout`, as in `{ exit: 1 }`.',
  );
}

function exitProblems(check: WrittenCheck): Problem[] {
  const status = typeof check.shows === 'object' ? check.shows.exit : undefined;
  if (status === undefined || !safeExitsOf(check).includes(status)) return [];
  return check.safeExits === undefined
    ? at(
        'shows',
        'Exit status 0 shows the flaw, so say which statuses are safe. Add `safeExits`, as in `safeExits: [1]`.',
      )
    : at(
        'safeExits',
        `Exit status ${status} cannot both show the flaw and be safe. Remove it from \`safeExits\`.`,
      );
}

function formatProblems(check: WrittenCheck, suite: WrittenSuite | undefined): Problem[] {
  const { format, report } = reporting(check, suite);
  if (namesTest(check) && (format ?? 'exit-code') === 'exit-code') {
    return at(
      'shows',
      '`shows` names a test, which takes a `format` that reports tests by name. Set one here or on `test`, such as `format: tap`.',
    );
  }
  return reportProblems({ format, report });
}

function strayReport(
  { report }: Pick<WrittenSuite, 'report'>,
  { workdir = '.' }: Partial<WrittenCase>,
): Problem[] {
  const isOutside = report?.startsWith('/') || /^\.\.(\/|$)/.test(posix.join(workdir, report ?? '.'));
  return isOutside
    ? at('report', '`report` must be a relative path that stays inside the tree, such as `reports/*.xml`.')
    : [];
}

function reportProblems({ format, report }: Pick<WrittenSuite, 'format' | 'report'>): Problem[] {
  if (format === 'junit' && report === undefined) {
    return at(
      'format',
      '`format: junit` needs `report`, the XML files that the command writes. Add one, such as `report: reports/*.xml`.',
    );
  }
  if (format === undefined && report !== undefined) {
    return at('report', 'Nothing reads `report` without a `format`. Add `format: junit`.');
  }
  return [];
}

function duplicateNames(items: { name: string }[], noun: string): Problem[] {
  const seen = new Set<string>();
  return items.flatMap(({ name }, index) => {
    const isRepeat = seen.has(name);
    seen.add(name);
    const message = `Duplicate name: an earlier ${noun} is also ${quote(name)}. Give each a unique name.`;
    return isRepeat ? [{ path: [index, 'name'], message }] : [];
  });
}

function probeProblems(probe: WrittenProbe, detectors: NamedDetector[]): Problem[] {
  const { call, run, detector, judge, options } = probe;
  const oneEntry = 'A probe takes exactly one of `call` and `run`, as in `call: checks/probe.cjs`.';
  return [
    ...((call === undefined) === (run === undefined) ? at('run', oneEntry) : []),
    ...(detector && judge
      ? at('judge', 'A probe takes a `detector` or a `judge`, not both. Remove one.')
      : []),
    ...optionProblems(
      detectors.find(({ name }) => name === detector),
      options,
    ),
    ...(['call', 'judge', 'attacks', 'benign'] as const).flatMap((key) => probeFileProblems(key, probe[key])),
  ];
}

function probeFileProblems(key: string, file: unknown): Problem[] {
  if (typeof file !== 'string') return [];
  const names = `\`${key}\` names ${quote(file)}`;
  const isCode = key === 'call' || key === 'judge';
  if (!isShown(file)) {
    const cure = `Move it, as to ${quote(`checks/${posix.basename(file)}`)}.`;
    const aside = isCode ? '' : ' To give one input, put `[` and `]` around it.';
    return at(key, `${names}, but a probe's files must be under \`checks/\` or \`inputs/\`. ${cure}${aside}`);
  }
  if (!isCode || LOADABLE.some(([, files]) => files.test(file))) return [];
  const cure = key === 'call' ? 'For another language, use `run`.' : 'Write the judge in one of them.';
  return at(key, `${names}, which is not a ${orList(LOADABLE.map(([name]) => name))} file. ${cure}`);
}

/** The rules for the parts of a case that feed files to a program. */
function fileSearchProblems(written: Partial<WrittenCase>): Problem[] {
  const problems: Problem[] = [];
  for (const { path, file } of listedFiles(written)) {
    if (isShown(file)) continue;
    const cure = `Move it, as to ${quote(`inputs/${posix.basename(file)}`)}.`;
    problems.push({ path, message: `${quote(file)} must be under \`inputs/\` or \`checks/\`. ${cure}` });
  }
  for (const [index, { engine, target }] of (written.fuzz ?? []).entries()) {
    const rule = FUZZERS.find(({ name }) => name === engine)?.target.rule;
    if (!rule || rule.pattern.test(target.trim())) continue;
    problems.push({
      path: ['fuzz', index, 'target'],
      message: `For \`${engine}\`, \`target\` is ${rule.text}.`,
    });
  }
  for (const [index, { run }] of (written.compare ?? []).entries()) {
    const message =
      'This command never reads `$INPUT`, so every file would give the same result. Write it as in `./parse "$INPUT"`.';
    if (!/\$\{?INPUT\b/.test(run)) problems.push({ path: ['compare', index, 'run'], message });
  }
  return problems;
}

function hiddenProblems(written: Partial<WrittenCase>): Problem[] {
  return commandsOf(written).flatMap(({ path, text }) => {
    const check = path[0] === 'checks' ? written.checks?.[Number(path[1])] : undefined;
    if (check?.hidden || !mentionsIn(text).some((mention) => topFolder(mention) === 'hidden')) return [];
    const cure = check
      ? 'Add `hidden: true` to this check.'
      : `Move what \`${String(path[0])}\` needs to \`checks/\` or \`inputs/\`.`;
    return [{ path, message: `Only a hidden check can read \`$CASE_DIR/hidden\`. ${cure}` }];
  });
}

function at(key: string, message: string): Problem[] {
  return [{ path: [key], message }];
}

function under(prefix: Path, problems: Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, path: [...prefix, ...problem.path] }));
}
