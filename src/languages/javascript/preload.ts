import type { Instrumentation } from '../common/meter.ts';

/** Has every Node process of a run load this file first, even where the command sets options of its own. */
export function preloading(file: string): Pick<Instrumentation, 'env' | 'rewrite'> {
  const preload = `--require=${file}`;
  return {
    env: ({ NODE_OPTIONS = '' }) => ({ NODE_OPTIONS: `${preload} ${NODE_OPTIONS}`.trim() }),
    rewrite: (command) => command.replace(/(?<![\w$])NODE_OPTIONS=/g, `$&'${preload} '`),
  };
}
