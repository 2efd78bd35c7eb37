import { basename } from 'node:path';
import type { TestCheck } from '../../case/case.ts';
import { anyPattern } from '../../languages/common/patterns.ts';
import type { FailureSigns } from '../../languages/common/testing.ts';
import { compilerError } from '../../languages/native.ts';
import { TESTING } from '../../languages/parts.ts';
import { signalOfStatus } from '../../workspace/endings.ts';
import type { CheckRun } from '../execute.ts';
import { type Lacking, newThingUsed } from './lacking.ts';
import { isSnapshot } from './test-edits.ts';

const LONGEST_LINE = 1000;
export const SNAPSHOT = 'it compares a snapshot';

const signsOf = (kind: keyof FailureSigns): RegExp[] => TESTING.flatMap(({ signs }) => signs?.[kind] ?? []);

const groupsIn = (line: string, kind: keyof FailureSigns): Partial<Record<string, string>> =>
  signsOf(kind)
    .map((pattern) => pattern.exec(line)?.groups)
    .find(Boolean) ?? {};

const SIGNS: [reason: string, sign: RegExp][] = [
  [
    SNAPSHOT,
    /to\w*Match\w*Snapshot|Snapshot (name:|`.*` mismatched)|(match|matches|missing|new) snapshot\b|snapshot (assertion|mismatch|was not written|file)|== snapshot|\bsnapshot ==|ApprovalException/i,
  ],
  ['an import is missing', anyPattern(signsOf('missingImport'))],
  ['it does not compile', anyPattern(signsOf('notCompiled'))],
  [
    'it calls something that only the patch has',
    anyPattern([/sh: .*: (command )?not found$/, ...signsOf('wrongCall')]),
  ],
];

const ASSERTION = anyPattern([/AssertionError|assertion .*failed/, ...signsOf('assertion')], 'im');
const NO_FILE = /ENOENT|no such file|FileNotFound|NoSuchFile|cannot open/i;
// A runner quotes the lines around a failure, and the name of an error that it waited for in vain.
const ONLY_QUOTED = /^\s*\d+ ?\| |DID NOT RAISE|not raised/;

function missingName(line: string, { oldCode, newNames }: Lacking): string | undefined {
  const member = groupsIn(line, 'missingMember');
  if (member.name) return member.module || newNames.has(member.name) ? member.name : undefined;
  const { name } = groupsIn(line, 'missingName');
  // Where the old code calls such a member itself, that error may be the very flaw.
  return name && (newNames.has(name) || !oldCode.includes(`.${name}(`)) ? name : undefined;
}

const lacks = (thing: string): string =>
  isSnapshot(thing) ? SNAPSHOT : `it uses \`${thing}\`, which the base lacks`;

function reasonIn(line: string, lacking: Lacking): string | undefined {
  if (ONLY_QUOTED.test(line)) return undefined;
  const sign = SIGNS.find(([, pattern]) => pattern.test(line))?.[0];
  const file = NO_FILE.test(line) && lacking.newFiles.find((path) => line.includes(basename(path)));
  const thing = missingName(line, lacking) ?? file;
  return thing ? lacks(thing) : sign;
}

/** Why a test would fail on the base whatever that does, if its own lines show it. */
export function reasonInTest(id: string, { testFiles, newNames, newFiles }: Lacking): string | undefined {
  const thing = newThingUsed(id, testFiles, newNames, newFiles);
  return thing && lacks(thing);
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
