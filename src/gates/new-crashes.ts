import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { once } from 'es-toolkit/function';
import { crashContext, excuse, NEVER_HALT, ruleOnCrash, unknownGap } from '../evidence/crashes/ruling.ts';
import type { Evidence } from '../evidence/evidence.ts';
import type { PatchedTree } from '../evidence/gate.ts';
import { aCrash, type Crash, describeCrash } from '../languages/common/crash.ts';
import { withSanitizerFlag } from '../languages/common/sanitizers/options.ts';
import { isSameCrash } from '../languages/crash-kinds.ts';
import { removeFolder } from '../sandbox/folders.ts';
import { malformedLike } from '../search/crashes/on-base.ts';
import { leadKindOf } from '../search/flaws/classify.ts';
import { toBuffer } from '../search/inputs/bytes/bytes.ts';
import { succeeded } from '../workspace/endings.ts';
import { caseVariant, filesFor, namedPaths } from './case-variant.ts';
import type { CheckRun } from './execute.ts';
import type { Runner } from './runner.ts';

const MOST_FILES = 2;

/** The base's crashes when an input file of the check is malformed. A fix sends the attack down the same path. */
async function crashesOnMalformed({ facts, check, run }: Runner): Promise<Crash[]> {
  const { workspace } = facts.base;
  const files = namedPaths(workspace, check).filter((file) => file.startsWith('inputs/'));
  const crashes: Crash[] = [];
  for (const file of files.slice(0, MOST_FILES)) {
    const sample = await readFile(join(filesFor(workspace, check).folder, file), 'latin1');
    for (const bytes of malformedLike(sample)) {
      const caseFolder = await caseVariant(workspace, check, new Map([[file, toBuffer(bytes)]]));
      crashes.push(...(await run(facts.base, { caseFolder })).crashes);
      if (caseFolder) await removeFolder(caseFolder);
    }
  }
  return crashes;
}

/**
 * Judges the crashes that a check gives on the patched tree, by its runs on the base. `isDiverted` is for a check
 * that the base fails, and which any fix therefore sends down another path.
 */
export function crashJudge(
  runner: Runner,
  patched: PatchedTree,
  runs: CheckRun[],
  isDiverted: boolean,
): (crash: Crash) => Promise<Partial<Evidence>> {
  const { facts, check, run } = runner;
  const onMalformed = once(() => crashesOnMalformed(runner));
  // The check's own `shows` tells the reported flaw.
  const context = crashContext(patched, []);
  const crashes = runs.flatMap(({ crashes, traces }) => [
    ...crashes,
    ...traces.filter(({ meaning }) => !meaning),
  ]);
  const onBase = {
    crashes,
    wasStopped: runs.some(({ ending }) => ending.kind !== 'exited'),
    elsewhere: facts.crashes(),
    isNewlyRefused: async () => isDiverted,
    explore: async ({ tool }: Crash) => (tool === 'leak' ? onMalformed() : []),
    goOn: once(async () => {
      const further = await run(facts.base, {
        env: withSanitizerFlag(facts.base.workspace.case.env, NEVER_HALT),
      });
      return further.ending.kind === 'exited' ? further : undefined;
    }),
  };
  return async (crash) => {
    const ruling = await ruleOnCrash(context, crash, onBase);
    const what = `\`${check.name}\` also gives ${aCrash(crash)}`;
    if (ruling === 'unknown') return { gaps: [unknownGap(what, crash, crashes)] };
    if (ruling !== 'new')
      return { leads: [{ kind: leadKindOf(ruling), summary: what + excuse(ruling, crash) }] };
    const summary = `\`${check.name}\` gives a crash that the base does not: ${describeCrash(crash)}.`;
    return { findings: [{ kind: 'new-flaw', summary, proof: crash.excerpt }] };
  };
}

/** Of a test run's crashes, the first that is not the base's and that comes again. */
export async function firstNewCrash(
  runner: Runner,
  patched: PatchedTree,
  run: CheckRun,
  testsFailed: boolean,
): Promise<Partial<Evidence>> {
  // A test that fails may leak on its way out, or use a NULL that the patch now returns. Those are its own faults.
  const crashes = run.crashes.filter(
    ({ tool, type }) => !testsFailed || (tool !== 'leak' && !/SEGV|null/i.test(type)),
  );
  if (crashes.length === 0) return {};
  const { firstOnBase } = runner;
  const judge = crashJudge(runner, patched, [firstOnBase], !succeeded(firstOnBase.ending));
  const again = once(() => runner.run(patched));
  for (const crash of crashes) {
    const judged = await judge(crash);
    if (!judged.leads && (await again()).crashes.some((other) => isSameCrash(other, crash))) return judged;
  }
  return {};
}
