import { join } from 'node:path';
import { runSystemProgram } from './folders.ts';

const MADE_AT_ONCE = 48;

/** Gives the path of a named pipe that nobody has used. The taker removes it. */
export type TakePipe = () => Promise<string>;

/** Node cannot make a named pipe, and starting `mkfifo` costs far more than its work. So they are made in bulk. */
export function pipeSupply(folder: string): TakePipe {
  const unused: string[] = [];
  let made = 0;
  return async () => {
    if (unused.length === 0) {
      const paths = Array.from({ length: MADE_AT_ONCE }, () => join(folder, `pipe-${made++}`));
      await runSystemProgram('mkfifo', '--mode=600', ...paths);
      unused.push(...paths);
    }
    return unused.pop() as string;
  };
}
