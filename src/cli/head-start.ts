import { findToolchains } from '../sandbox/toolchains.ts';

/** A version manager takes as long to answer as the verifier takes to load, and its answer is remembered. */
export async function askingToolchainsEarly<T>(work: () => Promise<T>): Promise<T> {
  const ended = new AbortController();
  // Whatever fails here fails again when the sandbox is opened, and is told then.
  if (process.platform === 'linux') findToolchains(ended.signal).catch(() => {});
  // Work that never opened the sandbox, as after bad input, must not wait for a slow answer to exit.
  return work().finally(() => ended.abort());
}
