// Tells the verifier that code runs where the other watchers cannot see it.
import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import threads from 'node:worker_threads';
import type { StartWatcher } from '../watch.ts';
import { callers, wrap } from './wrap.ts';

// The TypeScript loader starts its compiler.
const LOADER = '/input/node_modules/';

export const start: StartWatcher = () => {
  let hasStarted = false;
  const see = (): void => {
    hasStarted ||= !callers(8).includes(LOADER);
  };
  wrap(childProcess.ChildProcess.prototype, 'spawn', see);
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) wrap(childProcess, name, see);
  wrap(threads, 'Worker', see);
  syncBuiltinESMExports();

  return {
    after() {
      const seen = hasStarted || undefined;
      hasStarted = false;
      return seen;
    },
  };
};
