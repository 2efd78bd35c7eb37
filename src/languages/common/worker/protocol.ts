// What the verifier and a worker say to each other, as JSON lines. The Python worker speaks the same.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** The verifier's first line. */
export interface Briefing {
  /** A file that exports the function, or a command that speaks JSON lines. */
  entry: { call: string; name: 'probe' | 'judge' } | { run: string };
  /** Runs before each input. */
  reset?: string;
  /** The watchers to start, by their detector's name, with its options and `isOwn`. Some detectors have none, and `children` has no detector. */
  watch: Record<string, Json>;
  /** The files whose coverage a request may ask for. */
  cover: string[];
}

/** Each later line. */
export interface Request {
  inputs: Json[];
  /** Answers each input as soon as it is done, and stops one that takes `timeoutMs`. Slower. */
  careful: boolean;
  timeoutMs: number;
  /** No input is started after this long. */
  withinMs: number;
  cover: boolean;
  /** Leaves out `reset`. */
  keepsState: boolean;
}

/** What one input did. With neither `threw` nor `died`, it returned `result`. */
export interface CallAnswer {
  result?: Json;
  /** The error's type and message. */
  threw?: string;
  /**
   * - `crash`: it ended the process, or would have.
   * - `hang`: it was stopped at the timeout. `idle`: its promise can never settle.
   * - `limit`: it passed a limit on memory, disk, output or the size of a result.
   */
  died?: 'crash' | 'hang' | 'idle' | 'limit';
  detail?: string;
  /** Where it failed: a stack, or what was printed last. Only if `crash` is the probe's own detector. */
  trace?: string;
  /** Left out under a millisecond. */
  cpuMs?: number;
  /** What each watcher saw, if anything. */
  effects?: Record<string, Json>;
}

/** Where an input spent most of its time: the regular expressions in use, and the functions from the top, by their first lines. */
export type HotSpot = { patterns: string[]; stack: { name: string; file: string; line: number }[] };

/** A worker's line: `ready` or `failed` first, then for each request any number of `answers` and a `done`. */
export interface Reply {
  ready?: true;
  failed?: string;
  answers?: CallAnswer[];
  done?: true;
  /** The places that the request ran, each as `FILE:LINE:COLUMN`, with the file as its index in `cover`. */
  covered?: string[];
}

/** For `once`, which a regression test carries with it. It answers with a `CallAnswer`. */
export interface LoneRequest {
  /** A file in `$CASE_DIR`, and the function's name in Python. */
  call?: string;
  name?: 'probe' | 'judge';
  run?: string;
  reset?: string;
  watch?: Briefing['watch'];
  input: Json;
}
