import type { Disclosure, Gates } from '../../verdict/verdict.ts';

export const MANIFEST_FORMAT = 1;

/** A case of the suite, as it was last met. */
export interface SuiteCase {
  id: string;
  title?: string;
  weakness?: string;
  language?: string;
  heldOut: boolean;
  /** The gates that the case has a check for. Absent until it has been validated. */
  gates?: (keyof Gates)[];
  /** Absent where no attempt has needed the case. `problem` is set where it is not valid. */
  validation?: { gradedWith: string; problem?: string };
  /** The sandbox, seed, limits and toolchains that grade it. */
  grader?: Disclosure;
  /** As an attempt's, from the last grading. */
  gradedOn?: string;
}

/** What an agent was told and allowed. All of it is untrusted text, and what is absent was not disclosed. */
export interface AgentDisclosure {
  agent: string;
  condition: string;
  prompt?: string;
  tools?: string;
  network?: string;
  history?: string;
  limits?: string;
  versions?: string;
  notes?: string;
}

/** What became of one file or folder of predictions. The lists name cases, or the ids that fit none. */
export interface Intake {
  /** The file's or folder's own name, with no path. */
  source: string;
  sha256: string;
  format: string;
  predictions: number;
  nullPatches: string[];
  unknownIds: string[];
  duplicates: string[];
}

/** `bench.json`: what a report must disclose beside the attempts. */
export interface BenchManifest {
  version: typeof MANIFEST_FORMAT;
  /** The suite of the last grading, as a path from the results' folder. */
  suite?: string;
  cases: SuiteCase[];
  settings: AgentDisclosure[];
  intakes: Intake[];
  /** The options of the last grading. */
  grading: { trustSetup: boolean; retries: number; seed: number; budgetMs?: number; inputs?: number };
}
