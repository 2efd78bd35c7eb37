import { missingToolchain } from '../languages/toolchains.ts';
import type { Gap } from '../verdict/verdict.ts';

/** Something that every check depends on could not be had. The pipeline turns it into a gap. */
export class Unavailable extends Error {
  override readonly name = 'Unavailable';
  readonly code: string;
  readonly blame: Gap['blame'];
  readonly output: string;

  constructor(code: string, blame: Gap['blame'], summary: string, output = '') {
    super(summary);
    this.code = code;
    this.blame = blame;
    this.output = output;
  }
}

export const sandboxFailed = (summary: string, output?: string): Unavailable =>
  new Unavailable('sandbox-failed', 'infrastructure', summary, output);

/** For a command that failed on the base. Never pass it a patched tree's output: a patch can print anything. */
export function lackOfToolchain(step: string, output: string): Unavailable | undefined {
  const missing = missingToolchain(output);
  if (!missing) return undefined;
  const summary = `\`${step}\` needs ${missing.name}, which the sandbox lacks. To get it: ${missing.cure}`;
  return new Unavailable('toolchain-missing', 'infrastructure', summary, output);
}
