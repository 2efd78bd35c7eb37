import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sumBy } from 'es-toolkit/math';
import type { Check } from '../../case/case.ts';
import { combine } from '../../evidence/evidence.ts';
import type { Gate, PatchedTree, Tree } from '../../evidence/gate.ts';
import type {
  CommandTest,
  Pin,
  ProbeTest,
  RegressionPlan,
  TestDialect,
} from '../../languages/common/regression.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { runtimeOf } from '../../languages/runtimes.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { show } from '../../search/inputs/json/json.ts';
import type { ProbeSpec } from '../../search/sources/source.ts';
import { copyWorkerFiles, loaderFor } from '../../search/worker/worker-files.ts';
import type { StoredRun } from '../../store/runs.ts';
import type { Finding } from '../../verdict/verdict.ts';
import { runStep } from '../../workspace/workspace.ts';
import type { Baseline } from '../baseline.ts';
import { chooseFindings, examineAgain, type ReplayOptions } from '../replay.ts';
import { callersOf, carriedFiles, type ProbeSources, sourcesOf } from './carried-files.ts';
import { dialectOf } from './dialect.ts';

const MOST_CARRIED_BYTES = 2 ** 20;
const LONGEST_WAIT_MS = 30_000;

export interface RegressionTest {
  /** Missing if no finding could be written. */
  file?: { name: string; text: string };
  leftOut: { number: number; why: string }[];
}

type FindingTest = RegressionPlan['tests'][number];

function probeTest(
  title: string,
  { driver, entry, reset, judge, detector, options }: ProbeSpec,
  input: Json,
  pin: Pin,
): ProbeTest {
  const watcher = pin.kind === 'lacks' ? pin.watcher : undefined;
  const settings = watcher === detector ? { ...options, isOwn: true } : {};
  const [call, run] = driver === 'function' ? [entry] : [undefined, entry];
  return {
    title,
    request: { call, run, reset, watch: watcher ? { [watcher]: settings } : undefined },
    judge: pin.kind === 'satisfies-judge' ? judge : undefined,
    input,
    pin,
  };
}

function commandTest(title: string, check: Check): CommandTest {
  const { run, reached, safeExits } = check;
  const shows = 'shows' in check ? check.shows : undefined;
  const sanitizerMark = shows?.kind === 'sanitizer' ? 'Sanitizer' : undefined;
  return {
    title,
    run,
    reached,
    safeExits: safeExits.filter((status) => shows?.kind !== 'exit' || status !== shows.status),
    forbidden: shows?.kind === 'output' ? shows.text : sanitizerMark,
  };
}

/** The test for a finding, or why there can be none. */
async function draft(
  finding: Finding,
  { gates, probes, workspace }: Baseline,
  patched: PatchedTree,
): Promise<FindingTest | string> {
  const probe = probes.find(({ name }) => name === finding.check);
  const check = workspace.case.checks.find(({ name }) => name === finding.check);
  if (finding.kind === 'tampering') return 'it is about the patch, and not about what the code does.';
  if (probe && 'input' in finding) {
    const input = finding.input as Json;
    const pin = await gates
      .find((gate) => gate.check.name === probe.name)
      ?.pin?.(patched, finding.kind, input);
    const title = `${show(input)} ${finding.kind === 'behavior-change' ? 'works as it did' : 'shows no flaw'}`;
    return pin ? probeTest(title, probe, input, pin) : 'nothing that it shows is the same in every run.';
  }
  if (workspace.case.faults.some(({ name }) => name === finding.check))
    return 'it shows only with an injected fault.';
  const { command } = (finding.input ?? {}) as { command?: string };
  if (check && command)
    return commandTest(`the check ${check.name} passes with a larger input`, { ...check, run: command });
  if ('input' in finding)
    return "its input is a file for the project's corpus or fixtures. `input.base64` in the verdict has it.";
  if (!check || finding.test || check.kind === 'suite' || ('shows' in check && check.shows.kind === 'test'))
    return 'it is a test already.';
  return commandTest(`the check ${check.name} passes`, check);
}

function planFor(tests: FindingTest[], { workspace }: Tree, sources: ProbeSources): RegressionPlan {
  const { id, env, services, limits } = workspace.case;
  const names = services.map(({ name }) => show(name));
  return {
    notes: [
      `Regression tests for ${show(id)}, written by patchassay. Run them from the project's folder, after its build.`,
      ...(names.length > 0 ? [`They need these services to be running: ${names.join(', ')}.`] : []),
    ],
    tests,
    files: carriedFiles(tests, workspace.caseFiles.withHidden, sources),
    callers: callersOf(tests, workspace, sources),
    env,
    timeoutMs: Math.min(limits.timeoutMs, LONGEST_WAIT_MS),
  };
}

/** Runs one test by itself in the sandbox. `broken` is a failure that no assertion caused. */
async function tryOn({ workspace, layer }: Tree, plan: RegressionPlan, { bare }: TestDialect) {
  const callers = { ...plan.callers };
  const packages: string[] = [];
  for (const [file, command] of Object.entries(callers)) {
    const loader = loaderFor(workspace, file, plan.files.get(file)?.toString());
    if (!loader) continue;
    // The project may not have the loader installed, so we lend ours.
    callers[file] = command.replace(loader.option.inProject, loader.option.inSandbox);
    packages.push(loader.package);
  }
  const folder = await copyWorkerFiles(workspace, runtimeOf(), packages);
  const empty = workspace.newPath();
  await mkdir(empty);
  await writeFile(join(folder, bare.file), bare.write({ ...plan, callers }));
  const { ending, transcript } = await runStep(workspace, {
    command: `${bare.program} ${INSIDE.input}/${bare.file}`,
    layer,
    caseFolder: empty,
    services: workspace.case.services,
    mounts: [{ source: folder, target: INSIDE.input }],
    timeoutMs: plan.timeoutMs * 3,
  });
  const hasPassed = ending.kind === 'exited' && ending.status === 0;
  return { hasPassed, hasFailed: !hasPassed && transcript.includes('AssertionError'), transcript };
}

/** Writes a run's findings as one test file. Each test is first seen to fail on the run's patched tree. */
export async function writeRegressionTest(run: StoredRun, options: ReplayOptions): Promise<RegressionTest> {
  const chosen = chooseFindings(run, options.finding);
  const written: RegressionTest = { leftOut: [] };
  if (chosen.length === 0) return written;

  const writeAll = async (baseline: Baseline, patched: PatchedTree): Promise<number> => {
    const dialect = dialectOf(patched.workspace);
    const sources = sourcesOf(baseline.probes);
    const objection = async (test: FindingTest, { kind }: Finding): Promise<string | undefined> => {
      const plan = planFor([test], patched, sources);
      if (sumBy([...plan.files.values()], ({ length }) => length) > MOST_CARRIED_BYTES)
        return 'the files that it needs are larger than 1 MiB.';
      const { hasPassed, hasFailed, transcript } = await tryOn(patched, plan, dialect);
      if (!hasFailed)
        return hasPassed
          ? 'its test passes on the patch.'
          : `its test cannot run: ${transcript.match(/\w*Error\b.*/g)?.at(-1) ?? 'it gave no result'}`;
      // The base is known to be right wherever the finding is not the reported flaw.
      const base = kind === 'behavior-change' || kind === 'new-flaw' ? baseline.base.tree : undefined;
      return !base || (await tryOn(base, plan, dialect)).hasPassed
        ? undefined
        : 'its test fails on the base too.';
    };

    const tests: FindingTest[] = [];
    for (const { finding, number } of chosen) {
      const test = await draft(finding, baseline, patched);
      const why = typeof test === 'string' ? test : await objection(test, finding);
      if (why) written.leftOut.push({ number, why });
      else tests.push(test as FindingTest);
    }
    if (tests.length > 0)
      written.file = { name: dialect.name, text: dialect.write(planFor(tests, patched, sources)) };
    return tests.length;
  };

  const remake = (baseline: Baseline): Gate[] => [
    {
      check: { name: 'regression test', kind: 'probe', hidden: false },
      onBase: '',
      assess: async (patched) => ({
        ...combine(),
        ran: true,
        summary: `${await writeAll(baseline, patched)} written`,
      }),
    },
  ];
  const findings = chosen.map(({ finding }) => finding);
  const { build, checks } = await examineAgain(run, findings, remake, options);
  const [gap] = [...build.gaps, ...checks.flatMap(({ assessment }) => assessment.gaps)];
  return gap && !written.file
    ? { leftOut: chosen.map(({ number }) => ({ number, why: gap.summary })) }
    : written;
}
