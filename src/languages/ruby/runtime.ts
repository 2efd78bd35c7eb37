import type { Runtime } from '../common/runtime.ts';
import { FAULT, frameOn, STANDARD_PLACE } from './crashes.ts';

export const runtime: Runtime = {
  title: 'Ruby',
  loads: { Ruby: /\.rb$/i },
  sees: ['eval', 'commands', 'cpu', 'exits'],
  interpreter: 'ruby',
  main: 'ruby/worker/main.rb',
  stack: { frameOn, ownFiles: STANDARD_PLACE, overflow: /SystemStackError/ },
  errors: { overflow: /^SystemStackError/, outOfMemory: /^NoMemoryError/, bug: FAULT },
  once: {
    file: 'ruby/worker/once.rb',
    interpreter: 'ruby',
    watcherFile: (name) => `ruby/worker/watchers/${name.replaceAll('-', '_')}.rb`,
    importsOf: (text) => Array.from(text.matchAll(/^require_relative "(.+)"/gm), ([, path]) => `${path}.rb`),
  },
};
