import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Frame } from '../common/crash.ts';
import type { Runtime } from '../common/runtime.ts';
import { testWriter } from './regression.ts';

const FRAME = /^(?: +|\d+: )(?:at )?(?:async )?(?:([^(]+) \()?([^()]+?)(?::\d+:\d+)?\)?$/;
const IS_FRAME = /^ +at |^\d+: \S+ \(/;

/** Turns the loader on for a probe that names no TypeScript, but loads what Node alone would refuse. */
export const LOADER_NOTE = '// @loader tsx';

function frameOn(line: string): Frame | undefined {
  const [, callee, file] = (IS_FRAME.test(line) && FRAME.exec(line)) || [];
  // The receiver's name depends on the caller.
  return file ? { name: callee?.replace(/ \[as .*|^.*\./g, '') ?? '<anonymous>', file } : undefined;
}

export const runtime: Runtime = {
  title: 'JavaScript',
  loads: { JavaScript: /\.[cm]?js$/i, TypeScript: /\.([cm]?ts|tsx)$/i },
  runsCommands: true,
  sees: ['prototypes', 'eval', 'commands', 'cpu', 'exits'],
  interpreter: 'node',
  main: 'javascript/worker/main.cjs',
  extraFiles: { 'package.json': '{ "type": "module" }\n' },
  loader: {
    package: 'tsx',
    isNeededBy: (file, text) =>
      /\.[cm]?tsx?$/i.test(file) || /\.[cm]?tsx?['"`]/.test(text) || text.includes(LOADER_NOTE),
    compiles: /\.([cm]?tsx?|jsx)$/,
    option: {
      inProject: '--import tsx',
      inSandbox: `--import ${INSIDE.input}/node_modules/tsx/dist/loader.mjs`,
    },
  },
  consumers: { shell: 'javascript/worker/consumers/shell.js' },
  readsListAsText: true,
  stack: {
    frameOn,
    ownFiles: /^(?:node:|<|native$|index \d)/,
    overflow: /Maximum call stack/i,
    fatalLine: /^RangeError: .*/m,
  },
  errors: { overflow: /^RangeError: Maximum call stack/, bug: /^(Type|Range|Reference|URI)Error\b/ },
  once: {
    file: 'javascript/worker/once.js',
    interpreter: 'node',
    watcherFile: (name) => `javascript/worker/watchers/${name}.js`,
    importsOf: (text) => Array.from(text.matchAll(/['"](\.[\w./-]+\.js)['"]/g), ([, path = '']) => path),
  },
  testWriter,
};
