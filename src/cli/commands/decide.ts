import { decide, intend } from '../../record/decide.ts';
import { inert } from '../../report/inert.ts';
import { decisionLines } from '../../report/record.ts';
import { openRun } from '../../store/runs.ts';
import { locateStore } from '../../store/store.ts';
import type { DecisionKind } from '../../verdict/decision.ts';
import type { FlagsOf } from '../options.ts';
import { print, printResult } from '../output.ts';
import type * as usage from '../usage/record.ts';

export async function runDecide(
  id: string,
  kind: DecisionKind,
  { json, blocker, ...word }: FlagsOf<typeof usage.decide>,
): Promise<void> {
  const store = locateStore();
  const run = await openRun(store, id);
  const decision = await decide(store, run, kind, { ...word, blockers: blocker });
  const { patch, outcome } = run.verdict;
  const head = inert(
    `Recorded for run ${decision.run}: ${patch.name} (sha256 ${patch.sha256.slice(0, 12)}), which is ${outcome}.`,
  );
  printResult(json, decision, (screen) => [head, ...decisionLines(decision, screen)]);
}

export async function runIntend(
  id: string,
  numbers: number[],
  word: FlagsOf<typeof usage.intend>,
): Promise<void> {
  const store = locateStore();
  const intentions = await intend(store, await openRun(store, id), numbers, word);
  print([
    'Later runs in this store pass over these leads, until their code changes.',
    'For CI and other checkouts, add this to patchassay.yaml:',
    '',
    'intended:',
    ...intentions.map(({ key, summary }) => inert(`  - "${key}" # ${summary}`)),
  ]);
}
