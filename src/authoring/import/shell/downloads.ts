import { InputError } from '../../../verdict/input-error.ts';
import type { ImportOptions } from '../format.ts';
import { downloadsIn } from './commands.ts';

/** A user who gives a set-up has taken the downloads on. */
export function refuseDownloads(buildScript: string, { setup }: ImportOptions): void {
  const programs = downloadsIn(buildScript);
  if (programs.length > 0 && setup === undefined)
    throw new InputError(
      `Its build.sh downloads, with ${programs.join(' and ')}, and a build has no network. Do that in --setup, and take it out of the script.`,
    );
}
