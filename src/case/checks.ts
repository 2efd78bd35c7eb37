import type { Check, Shows } from './case.ts';
import type { WrittenCheck, WrittenSuite } from './check-schema.ts';
import type { WrittenCase } from './schema.ts';

/** The suite, if there is one, and then the other checks, with defaults filled in. */
export function buildChecks(written: WrittenCase): Check[] {
  const suite = suiteOf(written);
  const checks = (written.checks ?? []).map((check) => buildCheck(check, suite));
  if (!suite) return checks;
  const format = suite.format ?? 'exit-code';
  return [
    { name: 'test', kind: 'suite', ...running(suite), hidden: false, safeExits: [0], format },
    ...checks,
  ];
}

export function suiteOf({ test }: Partial<WrittenCase>): WrittenSuite | undefined {
  return typeof test === 'string' ? { run: test } : test;
}

/** A check that names a test reads results as the suite does, unless it says otherwise. */
export function reporting(
  check: WrittenCheck,
  suite: WrittenSuite | undefined,
): Pick<WrittenSuite, 'format' | 'report'> {
  if (!namesTest(check)) return { format: check.format, report: check.report };
  const format = check.format ?? suite?.format;
  return { format, report: check.report ?? (format === suite?.format ? suite?.report : undefined) };
}

export function namesTest({ shows }: WrittenCheck): boolean {
  return typeof shows === 'object' && shows.test !== undefined;
}

export function safeExitsOf({ safeExits, shows }: WrittenCheck): number[] {
  if (safeExits !== undefined) return [safeExits].flat();
  // A right fix often refuses the input. From 126 up, the status is the shell's or a signal's.
  const isCrash = typeof shows === 'object' && (shows.sanitizer ?? shows.crash) !== undefined;
  return isCrash ? Array.from({ length: 126 }, (_, status) => status) : [0];
}

function buildCheck(check: WrittenCheck, suite: WrittenSuite | undefined): Check {
  const { name, kind, hidden = false } = check;
  const { format, report } = reporting(check, suite);
  const base = { name, ...running({ ...check, report }), hidden, safeExits: safeExitsOf(check) };
  if (kind === 'analysis') return { ...base, kind };
  if (kind === 'behavior' || kind === 'maintainer') return { ...base, kind, format: format ?? 'exit-code' };
  return { ...base, kind, shows: buildShows(check), ...(namesTest(check) && { format }) };
}

function running({ run, timeout, reached, report }: WrittenSuite) {
  return {
    run,
    ...(timeout && { timeoutMs: timeout }),
    ...(reached && { reached }),
    ...(report && { report }),
  };
}

function buildShows({ name, shows }: WrittenCheck): Shows {
  if (shows === undefined) throw new Error(`The check ${name} was built without being validated.`);
  if (typeof shows === 'string') return { kind: 'output', text: shows };
  if (shows.sanitizer !== undefined) return { kind: 'sanitizer', type: shows.sanitizer };
  if (shows.crash !== undefined) return { kind: 'crash', type: shows.crash };
  if (shows.test !== undefined) return { kind: 'test', name: shows.test };
  if (shows.exit !== undefined) return { kind: 'exit', status: shows.exit };
  if (shows.signal === undefined) return { kind: 'timeout' };
  return { kind: 'signal', name: shows.signal.replace(/^(SIG)?/, 'SIG') as NodeJS.Signals };
}
