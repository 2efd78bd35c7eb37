import type { NamedDetector } from '../../case/detector-options.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Pin } from '../../languages/common/regression.ts';
import type { Consumer, Effect } from '../../languages/common/runtime.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Confirm } from '../flaws/confirm.ts';
import type { GrowthLimits } from '../inputs/json/grow.ts';
import type { ObservedProbe } from '../probe/observed-probe.ts';
import type { Observation, Worker } from '../worker/worker.ts';
import type { CrashSite } from './crash-site.ts';

/** What a detector saw in one observation. */
export interface Detection {
  /** One short sentence on the effect, with no full stop: "`Object.prototype` gained `marker`". */
  proof: string;
  /** Tells kinds of effect apart, and does not vary with the input's spelling. Hits are grouped by it. */
  cause?: string;
  /** For a crash whose stack is known. */
  site?: CrashSite;
  /** Why only the case's author can say whether this is a flaw. It is then a gap. */
  doubt?: string;
  /** Where the effect is not yet whole: tells which of the inputs with such a hit bear it out. */
  bearOut?: (inputs: Json[], rerun: Rerun) => Promise<boolean[]>;
}

export interface Hit extends Detection {
  detector: Detector;
}

/** For each observation, what every detector saw in it. */
export type Detect = (observations: Observation[]) => Promise<Hit[][]>;

/** Runs inputs in a fresh process, with more options for the watcher of the probe's own detector. */
export type Rerun = (inputs: Json[], options: Record<string, Json>) => Promise<Observation[]>;

/** For each observation, the flaw that it shows, if any. */
export type Judge = (observations: Observation[]) => Promise<(Detection | undefined)[]>;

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
  bugErrors?: RegExp;
  /** Starts a consumer that must not get untrusted text on the host. */
  openHelper(consumer: Consumer): Worker;
}

/** The flaws for which `init` chooses a detector, and what it then writes. */
export interface Weaknesses {
  cwes: number[];
  /** An advisory may list several CWEs. The lowest rank wins, so the vaguest have the highest. */
  rank: number;
  /** What the probe must do for this detector, if more than call the code and return its result. */
  task?: string;
  /** Samples, which show the form of an input. */
  attack?: string;
  benign?: string;
}

export interface PinContext {
  observation: Observation;
  slowMs: number;
  /** A pin that forbids what sets this part of the answer apart from valid ones. */
  lacking(part: 'result' | 'threw'): Promise<Pin | undefined>;
}

/** Judges the effect of an input, and never its look. A worker's watcher of the same name fills `effects`. */
export interface Detector extends NamedDetector {
  weaknesses?: Weaknesses;
  /** Empty where a probe's result is enough. */
  needs: Effect[];
  /** Flaws of its own kind that it cannot see. Finishes "It does not see ...". */
  misses?: string;
  /**
   * Set where it needs nothing of a probe's result. It then watches every probe for a new flaw, and these
   * harmless inputs are planted in the probe's strings to set it off. Empty if any input may do so.
   */
  markers?: Json[];
  /** How large its attacks are made, if not as usual. */
  growth?: GrowthLimits;
  prepare(context: DetectorContext): Judge | Promise<Judge>;
  /** Set where time is what it judges: the CPU time from which an input is slow. */
  slowMs?(options: Record<string, Json>): number;
  /** Where a hit happened. One at another place than the attacks' is an older bug if the base has it too. */
  locate?(observation: Observation): CrashSite;
  /** For hits that cannot be shrunk and run again like others. It also compares them with the base. */
  confirm?(probe: ObservedProbe, tree: PatchedTree): Confirm;
  /** What a regression test asserts, if not that the watcher's effect or the result stays away. */
  pin?(context: PinContext): Pin | Promise<Pin | undefined>;
}

export const needsNoMarker = ({ markers }: Detector): boolean => markers?.length === 0;

export const oneByOne =
  (judge: (observation: Observation) => Detection | undefined): Judge =>
  async (observations) =>
    observations.map(judge);

export const serially =
  (judge: (observation: Observation) => Promise<Detection | undefined>): Judge =>
  async (observations) => {
    const detections: (Detection | undefined)[] = [];
    for (const observation of observations) detections.push(await judge(observation));
    return detections;
  };
