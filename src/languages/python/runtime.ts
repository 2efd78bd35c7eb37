import type { Runtime } from '../common/runtime.ts';
import { PYTHON } from './interpreter.ts';
import { testWriter } from './regression.ts';

/** As `faulthandler` prints it, and so does our worker. */
const FRAME = /^ {2}File "(.+)", line \d+ in (.+)$/;

export const runtime: Runtime = {
  title: 'Python',
  loads: { Python: /\.py$/i },
  sees: ['eval', 'commands', 'cpu', 'exits'],
  // It takes comparing all classes and modules.
  seesIfAsked: ['prototypes'],
  interpreter: PYTHON,
  main: 'python/worker/main.py',
  env: { PYTHONUNBUFFERED: '1', PYTHONHASHSEED: '0' },
  consumers: { sqlite: 'python/worker/consumers/sqlite.py' },
  stack: {
    frameOn(line) {
      const [, file, name] = FRAME.exec(line) ?? [];
      return file && name ? { name, file } : undefined;
    },
    ownFiles: /^<|\/lib(?:64)?\/python[\d.]+\/(?!(?:site|dist)-packages\/)/,
    overflow: /RecursionError/i,
  },
  errors: {
    overflow: /^RecursionError/,
    outOfMemory: /^MemoryError/,
    bug: /^(Type|Reference|Index|Key|Attribute|ZeroDivision|Overflow|Assertion|UnboundLocal|Unicode\w+)Error\b/,
  },
  once: {
    file: 'python/worker/once.py',
    interpreter: 'python3',
    watcherFile: (name) => `python/worker/patchassay_worker/watchers/${name.replaceAll('-', '_')}.py`,
    importsOf: (text) =>
      Array.from(
        text.matchAll(/^from (\.*)([\w.]+) import/gm),
        ([, dots = '', name = '']) => `${dots.length > 1 ? '../' : ''}${name.replaceAll('.', '/')}.py`,
      ),
  },
  testWriter,
};
