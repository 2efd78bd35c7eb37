import Module from 'node:module';
import { MARKER } from '../../../common/worker/marker.ts';
import type { StartWatcher } from '../watch.ts';
import { callers, wrap } from './wrap.ts';

const EVALUATED = /\beval at |evalmachine\./;

/** Notes each use of a global by evaluated code itself, and not by a function that such code calls. */
function watchGlobal(name: string, note: (deed: string) => void): void {
  let value: unknown = Reflect.get(globalThis, name);
  const see = (): void => {
    // `callers`, `see` and the accessor come first.
    if (EVALUATED.test(callers(4))) note(`used ${name}`);
  };
  Reflect.defineProperty(globalThis, name, {
    get() {
      see();
      return value;
    },
    set(next) {
      see();
      value = next;
    },
  });
}

export const start: StartWatcher = ({ isOwn }) => {
  let deeds: Set<string> | undefined;
  let known = new Set(Object.keys(globalThis));
  const note = (deed: string): void => {
    deeds ??= new Set();
    deeds.add(deed);
  };
  // Not enumerable, so that code which lists the globals does not meet it.
  Object.defineProperty(globalThis, MARKER, { value: () => note(`called ${MARKER}`) });
  // An attack's code need not call the marker. These are what else it is likely to reach for.
  if (isOwn) {
    for (const name of ['process', 'console']) watchGlobal(name, note);
    wrap(Module.prototype, 'require', ([name]) => EVALUATED.test(callers(7)) && note(`required ${name}`));
  }

  return {
    loaded() {
      // A probe may set up a marker of its own.
      for (const name of Object.keys(globalThis)) if (isOwn && !known.has(name)) watchGlobal(name, note);
      known = new Set(Object.keys(globalThis));
      deeds = undefined;
    },
    after() {
      if (isOwn) {
        for (const name of Object.keys(globalThis)) {
          if (known.has(name)) continue;
          // What a library sets up late is an object or a function, and must stay.
          const value: unknown = Reflect.get(globalThis, name);
          const isObject = Object(value) === value;
          note(`set the global ${name}${isObject ? '' : ` to ${String(value).slice(0, 40)}`}`);
          if (isObject) known.add(name);
          else Reflect.deleteProperty(globalThis, name);
        }
      }
      const seen = deeds && [...deeds];
      deeds = undefined;
      return seen;
    },
  };
};
