import { basename } from 'node:path';
import type { TestCheck } from '../../case/case.ts';
import { compilerError } from '../../ecosystems/c/compiler.ts';
import { signalOfStatus } from '../../workspace/endings.ts';
import type { CheckRun } from '../execute.ts';
import { isSnapshot } from './test-edits.ts';

const LONGEST_LINE = 1000;
export const SNAPSHOT = 'it compares a snapshot';

/** What the base lacks, and so what a test could fail for with no flaw in sight. */
export interface Lacking {
  /** The base's text of the files that the patch changes. */
  oldCode: string;
  /** Files that only the patched tree has. */
  newFiles: string[];
}

const SIGNS: [reason: string, sign: RegExp][] = [
  [
    SNAPSHOT,
    /to\w*Match\w*Snapshot|Snapshot (name:|`.*` mismatched)|(match|matches|missing|new) snapshot\b|snapshot (assertion|mismatch|was not written|file)|== snapshot|\bsnapshot ==|ApprovalException/i,
  ],
  [
    'an import is missing',
    /Cannot find (module|package)|MODULE_NOT_FOUND|ERR_PACKAGE_PATH_NOT_EXPORTED|does not provide an export named|Named export .* not found|Failed to (resolve import|load url)|ModuleNotFoundError|ImportError|fixture '.*' not found|NoClassDefFoundError|ClassNotFoundException/,
  ],
  [
    'it does not compile',
    /\[(build|setup) failed\]|^error(\[E\d+\]|: could not compile)|COMPILATION ERROR|\bTS\d{4}: |undefined reference to/,
  ],
  [
    'it calls something that only the patch has',
    /unexpected keyword argument|takes .* positional arguments? but|missing \d+ required .*arguments?|NoSuch(Method|Field)(Error|Exception)|undefined symbol|unrecognized arguments|Right-hand side of 'instanceof'|does not have the attribute/,
  ],
];

const UNKNOWN_NAME =
  /([\w$]+)\)? is not (?:a function|a constructor|defined)|name '(\w+)' is not defined|has no attribute '(\w+)'|of undefined \(reading '([\w$]+)'\)/;
const ASSERTION = /AssertionError|ERR_ASSERTION|assertion .*failed|panicked at|^panic: |^fatal error: /im;
const NO_FILE = /ENOENT|no such file|FileNotFound|NoSuchFile|not found|cannot open/i;

function reasonIn(line: string, { oldCode, newFiles }: Lacking): string | undefined {
  const name = UNKNOWN_NAME.exec(line)?.slice(1).find(Boolean);
  // Where the old code uses such a member itself, that error may be the very flaw.
  if (name && !new RegExp(String.raw`\.${name.replaceAll('$', '\\$')}\b`).test(oldCode))
    return `it uses \`${name}\`, which the base lacks`;
  const file = NO_FILE.test(line) && newFiles.find((path) => line.includes(basename(path)));
  if (file && isSnapshot(file)) return SNAPSHOT;
  return file ? `it needs ${file}, which the base lacks` : SIGNS.find(([, sign]) => sign.test(line))?.[0];
}

/** Why a failure on the base says nothing of a flaw, if its text shows that. */
export function unrealReason(failure: string, lacking: Lacking): string | undefined {
  for (const line of failure.split('\n')) {
    const reason = reasonIn(line.slice(0, LONGEST_LINE), lacking);
    if (reason) return reason;
  }
  return compilerError(failure) ? 'it does not compile' : undefined;
}

/** The same for a whole run. One that fails before any test starts must show an assertion or a crash. */
export function whyRunFailed(
  { ending, output, report, crashes }: CheckRun,
  { format }: TestCheck,
  lacking: Lacking,
): string | undefined {
  if (ending.kind !== 'exited') return undefined;
  const neverStarted =
    format !== 'exit-code' && (report.tests.length === 0 || report.tests.some(({ container }) => container));
  const showsFlaw =
    crashes.length > 0 || signalOfStatus(ending.status) !== undefined || ASSERTION.test(output);
  return (
    unrealReason(output, lacking) ?? (neverStarted && !showsFlaw ? 'a test file does not load' : undefined)
  );
}
