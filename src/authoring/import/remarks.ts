import { listSome } from '../../evidence/evidence.ts';
import { systemPackagesIn } from './shell/commands.ts';

/** A difference that concerns these names, if there are any. */
export const about = (remark: string, names: string[]): string | false =>
  names.length > 0 && `${remark}: ${listSome([...new Set(names)], 40)}.`;

export const notInstalled = (script: string): string | false =>
  about(
    'No container is built, so this machine needs the system packages that it would install',
    systemPackagesIn(script),
  );
