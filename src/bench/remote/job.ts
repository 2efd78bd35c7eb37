import type { Attempt } from '../../store/bench/attempt.ts';
import type { BenchManifest, SuiteCase } from '../../store/bench/manifest.ts';
import type { BenchPlan } from '../run/read-plan.ts';

/** What all the jobs at one case share. It is read only by the release that wrote it. */
export interface SharedJobData {
  version: string;
  /** Tells one folder of results from another. */
  resultsId: string;
  gradedWith: string;
  grading: BenchManifest['grading'];
  /** Where agents have attempts to make. It names keys, and holds none. */
  plan?: BenchPlan;
}

export interface JobData {
  about: SuiteCase;
  due: Attempt[];
  owed: Attempt[];
  /** The patches and the advisories, as they lie in the folder of results: packed, in base64. */
  files: string;
}

export interface JobAnswer {
  about: SuiteCase;
  /** It lacks the attempts that the cap on spending left unmade. */
  rows: Attempt[];
  /** The parcel with the runs, traces and patches. */
  files: string;
}
