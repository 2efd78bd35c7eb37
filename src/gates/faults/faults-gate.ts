import { posix } from 'node:path';
import type { Fault } from '../../case/case.ts';
import { isSameBug, placesOf } from '../../evidence/crashes/places.ts';
import { combine, count, otherCopyGap, runGap, type Side, tellingLines } from '../../evidence/evidence.ts';
import {
  type Assessment,
  type BaseFacts,
  type Gate,
  type PatchedTree,
  uselessGate,
} from '../../evidence/gate.ts';
import { apart, type Recheck } from '../../evidence/recheck.ts';
import { sanitizerFailure } from '../../languages/common/sanitizers/failure.ts';
import { logInputRun } from '../../search/drivers/batch.ts';
import { searchRecord } from '../../search/drivers/program.ts';
import { withReference } from '../../search/reference.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { blindnessGap } from '../sanitizers.ts';
import { buildInjector } from './injector.ts';
import { type FaultBaseline, hitFinding, judgeHits } from './judge.ts';
import { type Counts, NO_FAULT, type Point, readCounts } from './points.ts';
import { runNamed, type Sweep, sweep } from './sweep.ts';

const MISTYPED = /No such file or directory|^usage:/im;

/** The end of a sentence, if a command that failed seems never to have found its input. */
function missedInput({ caseFiles, source }: Workspace, { run }: Fault, output: string): string | undefined {
  const ofCase = run
    .split(/[\s'"<>;|&]+/)
    .map((word) => posix.normalize(word))
    .find((path) => caseFiles.visible.files.has(path) && !source.files.has(path));
  if (ofCase) return `. Write "$CASE_DIR/${ofCase}"`;
  return MISTYPED.test(output) ? ', and seems not to find its input' : undefined;
}

/** Why a sweep proves nothing, if it does not. */
function sweepGaps(fault: Fault, side: Side, swept: Sweep, workspace: Workspace): Gap[] {
  const { plain, counts, planned, tried } = swept;
  const { ending, output } = plain ?? { ending: { kind: 'stopped', limit: 'time' } as const, output: '' };
  const gap = (why?: string): Gap => runGap(fault, side, { ending, output }, ['noNewFlaw'], why);
  const because = (code: string, why: string): Gap[] => [{ ...gap(why), code }];
  const lost = side === 'base' ? 'check-broken' : 'sanitizer-lost';
  const failure = sanitizerFailure(output);
  if (ending.kind !== 'exited') return [gap()];
  if (failure) return because(lost, `lost its sanitizer (${failure})`);
  const mistake = side === 'base' && ending.status !== 0 && missedInput(workspace, fault, output);
  if (mistake) return because('check-broken', `${describeEnding(ending)} with no fault${mistake}`);
  if (counts.processes === 0)
    return because(lost, 'ran no program that is built with -fsanitize=address, so no fault was injected');
  if (planned === 0 && side === 'base')
    return because('check-broken', fault.inject === 'io' ? 'neither reads nor writes' : 'allocates nothing');
  return tried < planned ? because('timeout', `had time for only ${tried} of its ${planned} faults`) : [];
}

function sweepRecheck(baseline: FaultBaseline, onPatch: Sweep, costMs: number): Recheck {
  const crashes = ({ hits }: Sweep): string[] =>
    hits.map(({ crash: { type, stack } }) => `a fault gives ${type} in ${stack[0]?.name}`);
  return {
    check: { name: baseline.fault.name, kind: 'faults', hidden: false },
    isValidUse: false,
    costMs,
    differences: async (tree) => apart(crashes(onPatch), crashes(await sweep(baseline, tree))),
  };
}

async function assess(baseline: FaultBaseline, patched: PatchedTree): Promise<Assessment> {
  const { fault, facts } = baseline;
  const started = performance.now();
  const swept = await sweep(baseline, patched);
  const { plain, tried, isWhole } = swept;
  const gaps = [
    ...sweepGaps(fault, 'patched', swept, patched.workspace),
    ...blindnessGap(fault.name, facts.base, patched, patched),
  ];
  const untested = [
    !isWhole &&
      `\`${fault.name}\` tried ${count(tried, 'fault')}, which is a sample of those that its command can meet.`,
    plain &&
      !succeeded(plain.ending) &&
      `With no fault, \`${fault.name}\` ${describeEnding(plain.ending)}, so it may not get far.`,
  ].filter((line) => typeof line === 'string');
  const log = plain ? [logInputRun('patched, with no fault', fault.run, plain)] : [];
  const judged = await judgeHits(baseline, patched, swept);
  return {
    ...combine({ log }, judged, { gaps, untested, examined: tried > 0 ? ['noNewFlaw'] : [] }),
    ran: true,
    rechecks: tried > 0 ? [sweepRecheck(baseline, swept, performance.now() - started)] : [],
    summary: `${count(tried, 'fault')} injected`,
    search: searchRecord(fault.name, 1, tried, started),
  };
}

/** The gate for a command that runs while its allocations, or its reads and writes, fail. */
export async function observeFaults(facts: BaseFacts, fault: Fault): Promise<Gate> {
  const check = { name: fault.name, kind: 'faults', hidden: false } as const;
  const inject = await buildInjector(facts.base, fault);
  if (inject instanceof Unavailable) {
    const { code, blame, message: summary, output } = inject;
    const gap: Gap = { code, blame, summary, affects: ['noNewFlaw'], detail: tellingLines(output) };
    return uselessGate(check, 'cannot inject', { gaps: [gap], log: [output] });
  }
  const onBase = await sweep({ fault, inject }, facts.base);
  const gaps = sweepGaps(fault, 'base', onBase, facts.base.workspace);
  const log = onBase.plain ? [logInputRun('base, with no fault', fault.run, onBase.plain)] : [];
  const useless = (gaps: Gap[]): Gate => uselessGate(check, 'of no use', { gaps, log });
  if (gaps.length > 0) return useless(gaps);

  const overwritten = await facts.overwritten();
  const [other] = overwritten ? await inject(overwritten, [NO_FAULT], { timeoutMs: onBase.timeoutMs }) : [];
  const work = ({ allocations, read, written }: Counts): string => [allocations, read, written].join();
  if (other && work(readCounts(other.inputAfter)) === work(onBase.counts))
    return useless([otherCopyGap(check, 'runs the same', ['noNewFlaw'])]);

  const baseline = { facts, fault, inject, onBase };
  return {
    check,
    onBase: `${count(onBase.tried, 'fault')} injected`,
    // A fix sends the attack down an error path, where such a leak waits.
    crashes: onBase.hits.map(({ crash }) => crash).filter(({ tool }) => tool === 'leak'),
    assess: withReference(facts, (patched) => assess(baseline, patched)),
    async showAgain(patched, kind, input) {
      const hits = await runNamed(baseline, patched, [input as Point], onBase.timeoutMs);
      const places = placesOf(patched);
      const old =
        kind === 'open-path' ? [] : await runNamed(baseline, facts.base, [input as Point], onBase.timeoutMs);
      const hit = hits.find(
        ({ crash }) => !old.some((known) => isSameBug(places.onBase(known.crash), places.onPatched(crash))),
      );
      return combine(hit ? hitFinding(baseline, kind, hit) : {});
    },
  };
}
