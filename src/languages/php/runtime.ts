import type { Runtime } from '../common/runtime.ts';

export const runtime: Runtime = {
  title: 'PHP',
  loads: { PHP: /\.php$/i },
  // PHP has no prototypes. It has no hooks either, so code and commands are seen only by their markers.
  sees: ['eval', 'commands', 'cpu', 'exits'],
  interpreter: 'php',
  main: 'php/worker/main.php',
  stack: {
    // Its traces all come with a headline, so the reader of crashes takes them.
    frameOn: () => undefined,
    ownFiles: /\/vendor\/composer\/ClassLoader\.php$/,
    overflow: /Maximum call stack size of \d+ bytes/,
  },
  errors: {
    overflow: /^Error: Maximum call stack size/,
    bug: /^(Type|Value|Arithmetic|DivisionByZero|ArgumentCount|UnhandledMatch)Error\b|^Error: (Call to a member function|Cannot (access|use) |Unsupported operand)/,
  },
  once: {
    file: 'php/worker/once.php',
    interpreter: 'php',
    watcherFile: (name) => `php/worker/watchers/${name}.php`,
    importsOf: (text) =>
      Array.from(text.matchAll(/^require_once __DIR__ \. '\/(.+)';$/gm), ([, path = '']) => path),
  },
};
