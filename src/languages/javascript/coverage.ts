import { readFileSync } from 'node:fs';
import { readLcov } from '../common/lcov.ts';
import type { Meter } from '../common/meter.ts';

// It runs compiled, even when the verifier runs from its sources.
const HOOK = new URL('../../../dist/languages/javascript/v8-hook.cjs', import.meta.url);

/**
 * V8's block coverage, asked for by a preloaded script. NODE_V8_COVERAGE gives the same counts, but not the text
 * that they index, which jest and vitest have transformed, and nothing of a process that is killed.
 */
export const v8: Meter = {
  tool: 'V8',
  sources: /\.[cm]?[jt]sx?$/,
  isCompiledIn: false,
  instrument({ folder, tree, reports, lastCall, files }) {
    const preload = `--require=${folder}/v8-hook.cjs`;
    return {
      files: {
        'v8-hook.cjs': readFileSync(HOOK, 'utf8'),
        'v8-job.json': JSON.stringify({
          tree,
          reports,
          lastCall,
          files: files.map((path) => `${tree}/${path}`),
        }),
      },
      env: ({ NODE_OPTIONS = '' }) => ({ NODE_OPTIONS: `${preload} ${NODE_OPTIONS}`.trim() }),
      rewrite: (command) => command.replace(/(?<![\w$])NODE_OPTIONS=/g, `$&'${preload} '`),
    };
  },
  extension: '.v8.lcov',
  read: readLcov,
};
