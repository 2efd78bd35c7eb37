import { findToolchains } from '../sandbox/toolchains.ts';

/** A version manager takes as long to answer as the verifier takes to load, and its answer is remembered. */
export function askToolchainsEarly(): void {
  // Whatever fails here fails again when the sandbox is opened, and is told then.
  if (process.platform === 'linux') findToolchains().catch(() => {});
}
