import { readFileSync } from 'node:fs';
import { readLcov } from '../common/lcov.ts';
import type { Meter } from '../common/meter.ts';
import { preloading } from './preload.ts';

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
      ...preloading(`${folder}/v8-hook.cjs`),
    };
  },
  extension: '.v8.lcov',
  read: readLcov,
};
