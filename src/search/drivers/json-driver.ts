import { join } from 'node:path';
import type { Probe } from '../../case/case.ts';
import type { Briefing, Json } from '../../languages/common/worker/protocol.ts';
import { consumerFile, runtimeOf } from '../../languages/runtimes.ts';
import { INSIDE, type Layer } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { DetectorContext, Hit, Judge, Rerun } from '../detectors/detector.ts';
import { DETECTORS } from '../detectors/detectors.ts';
import { readAttacks } from '../sources/from-case.ts';
import { type Observation, openWorker, type Worker, WorkerFailure } from '../worker/worker.ts';

/** The name that a case's own judge goes by among the detectors. */
export const JUDGE = 'judge';

const JUDGE_TIMEOUT_MS = 5000;
const ATTACK_TIMEOUT_MS = 10_000;

export interface Sighting extends Hit {
  detector: string;
}

/** For each observation, what every detector saw in it. */
export type Detect = (observations: Observation[]) => Promise<Sighting[][]>;

/** One probe, ready to be called on any tree. */
export interface Rig {
  probe: Probe;
  /**
   * @param cover Files of the tree whose coverage the worker can report.
   * @param more Options for the watcher of the probe's own detector.
   */
  workerOn(layer: Layer, cover?: string[], more?: Record<string, Json>): Worker;
  rerunOn(layer: Layer): Rerun;
  /** The probe's own detector or judge, and all those that watch every probe. */
  prepareDetectors(benign: Observation[]): Promise<Detect>;
  /** How the judge failed on this observation, or else on any since the last rest. */
  judgeError(on?: Observation): string | undefined;
  /** Ends every process. Its workers can be called again. */
  rest(): Promise<void>;
}

export const detectorsOf = ({ detector }: Probe): string[] =>
  Object.keys(DETECTORS).filter((name) => name === detector || DETECTORS[name]?.baits);

export async function openRig(workspace: Workspace, probe: Probe, base: Layer): Promise<Rig> {
  const optionsFor = (name: string): Record<string, Json> =>
    name === probe.detector ? (probe.options as Record<string, Json>) : {};
  const workers = new Set<Worker>();
  const judgeErrors = new WeakMap<Observation, string>();
  let judgeError: string | undefined;
  let rests = 0;

  const open = (layer: Layer, briefing: Briefing, services = false): Worker => {
    const plan = { workspace, layer, briefing, services };
    let [worker, openedAt] = [openWorker(plan), rests];
    // Only a running worker is remembered, so that many short-lived ones cost no memory.
    return {
      call(inputs, options) {
        // A worker grows careful after deaths. A judge's must not carry that from one patch to the next.
        if (openedAt < rests) [worker, openedAt] = [openWorker(plan), rests];
        workers.add(worker);
        return worker.call(inputs, options);
      },
      stop() {
        workers.delete(worker);
        return worker.stop();
      },
    };
  };
  const helper = (call: string, name: 'probe' | 'judge'): Worker =>
    open(base, { entry: { call, name }, watch: {}, cover: [] });

  /** It runs on the base, in a sandbox of its own, where patched code cannot reach it. */
  const caseJudge = (file: string): Judge => {
    const worker = helper(join(INSIDE.case, file), 'judge');
    return async (observations) => {
      const seen = observations.map(({ input, result, threw, died }) => ({
        input,
        result,
        threw: Boolean(threw ?? died),
        error: threw,
      }));
      const answers = await worker
        .call(seen as Json[], { timeoutMs: JUDGE_TIMEOUT_MS })
        .catch((error: unknown) => {
          throw error instanceof WorkerFailure
            ? new WorkerFailure(`has a judge that ${error.message}`, error.remains)
            : error;
        });
      return answers.map(({ result, threw, died }, index) => {
        const error = threw ?? died;
        if (error) judgeErrors.set(observations[index] as Observation, error);
        judgeError ??= error;
        return result ? { proof: 'the judge says that the flaw shows' } : undefined;
      });
    };
  };

  const workerOn = (layer: Layer, cover: string[] = [], more: Record<string, Json> = {}): Worker => {
    const settingsFor = (name: string): Json =>
      name === probe.detector ? { ...optionsFor(name), ...more, isOwn: true } : { isOwn: false };
    const watched = [...detectorsOf(probe), ...(probe.call ? ['children'] : [])];
    const briefing: Briefing = {
      entry: probe.call
        ? { call: join(INSIDE.case, probe.call), name: 'probe' }
        : { run: probe.run as string },
      reset: probe.reset,
      watch: Object.fromEntries(watched.map((name) => [name, settingsFor(name)])),
      cover: cover.map((path) => join(INSIDE.tree, path)),
    };
    return open(layer, briefing, true);
  };
  const rerunOn =
    (layer: Layer): Rerun =>
    (inputs, options) => {
      const worker = workerOn(layer, [], options);
      return worker.call(inputs, { timeoutMs: ATTACK_TIMEOUT_MS, careful: true }).finally(worker.stop);
    };

  let attacked: Promise<Observation[]> | undefined;
  const observeAttacks = async (): Promise<Observation[]> =>
    rerunOn(base)(await readAttacks(workspace.case, probe), {});
  const setting = {
    attacks() {
      attacked ??= observeAttacks();
      return attacked;
    },
    onBase: rerunOn(base),
    folder: join(INSIDE.tree, workspace.case.workdir),
    readsListAsText: probe.call !== undefined && runtimeOf(probe.call).readsListAsText === true,
  };

  const rig: Rig = {
    probe,
    judgeError: (on) => (on ? judgeErrors.get(on) : judgeError),
    workerOn,
    rerunOn,
    async prepareDetectors(benign) {
      const openHelper: DetectorContext['openHelper'] = (consumer) =>
        helper(join(INSIDE.input, consumerFile(consumer)), 'probe');
      const judges: [string, Judge][] = probe.judge ? [[JUDGE, caseJudge(probe.judge)]] : [];
      for (const name of detectorsOf(probe)) {
        const context = {
          ...setting,
          options: optionsFor(name),
          isOwn: name === probe.detector,
          benign,
          openHelper,
        };
        judges.push([name, await (DETECTORS[name] as (typeof DETECTORS)[string]).prepare(context)]);
      }
      return async (observations) => {
        const sightings = observations.map((): Sighting[] => []);
        for (const [detector, judge] of judges) {
          (await judge(observations)).forEach((hit, index) => {
            if (hit) sightings[index]?.push({ ...hit, detector });
          });
        }
        return sightings;
      };
    },
    async rest() {
      const running = [...workers];
      workers.clear();
      rests++;
      judgeError = undefined;
      await Promise.allSettled(running.map((worker) => worker.stop()));
    },
  };
  return rig;
}
