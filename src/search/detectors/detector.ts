import type { Consumer, Effect } from '../../languages/common/runtime.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation, Worker } from '../../search/worker/worker.ts';
import type { CrashSite } from './crash-site.ts';

export interface Hit {
  /** One short sentence on the effect, with no full stop: "`Object.prototype` gained `marker`". */
  proof: string;
  /** Tells kinds of effect apart, and does not vary with the input's spelling. Hits are grouped by it. */
  cause?: string;
  /** For a crash whose stack is known. */
  site?: CrashSite;
  /** Why only the case's author can say whether this is a flaw. It is then a gap. */
  doubt?: string;
  /** Where the effect is not yet whole: tells which of the inputs with such a hit bear it out. */
  confirm?: (inputs: Json[], rerun: Rerun) => Promise<boolean[]>;
}

/** Runs inputs in a fresh process, with more options for the watcher of the probe's own detector. */
export type Rerun = (inputs: Json[], options: Record<string, Json>) => Promise<Observation[]>;

/** For each observation, the flaw that it shows, if any. */
export type Judge = (observations: Observation[]) => Promise<(Hit | undefined)[]>;

export interface DetectorContext {
  /** The probe's `options` for its own detector, and none for the others. */
  options: Record<string, Json>;
  /** False where it only watches for a new flaw, beside the probe's own detector. */
  isOwn: boolean;
  /** What the benign inputs did on the base. */
  benign: Observation[];
  /** What the attacks did on the base. They show which effects are an attacker's, and which a fix's own. */
  attacks(): Promise<Observation[]>;
  onBase: Rerun;
  /** The probe's working folder in the sandbox. */
  folder: string;
  readsListAsText: boolean;
  /** Starts a consumer that must not get untrusted text on the host. */
  openHelper(consumer: Consumer): Worker;
}

/** Judges the effect of an input, and never its look. A worker's watcher of the same name fills `effects`. */
export interface Detector {
  /** Left out where a probe's result is enough. */
  needs?: Effect;
  /** Flaws of its own kind that it cannot see. Finishes "It does not see ...". */
  misses?: string;
  /**
   * Set where it needs nothing of a probe's result. It then watches every probe for a new flaw,
   * and these harmless inputs are planted in the probe's strings to set it off.
   */
  baits?: Json[];
  prepare(context: DetectorContext): Judge | Promise<Judge>;
}

export const oneByOne =
  (judge: (observation: Observation) => Hit | undefined): Judge =>
  async (observations) =>
    observations.map(judge);

export const inTurn =
  (judge: (observation: Observation) => Promise<Hit | undefined>): Judge =>
  async (observations) => {
    const hits: (Hit | undefined)[] = [];
    for (const observation of observations) hits.push(await judge(observation));
    return hits;
  };
