// Preloaded into every Node process of a recorded run, inside the sandbox. The marks in rewritten files call it.
import { currentRun, noteReached, noteTitle, watchBody } from './context.ts';
import { HOOK_NAME, type MarkDetails } from './contract.ts';
import { isWorthTaking } from './drafts.ts';
import { known } from './known.ts';
import { noteImport } from './modules.ts';
import { isCommonMember, isObject } from './objects.ts';
import { hasRoomFor } from './report.ts';
import { callbacks, type ProjectUse, takeStep } from './steps.ts';

type StandInMaker = (target: object, at: ProjectUse['at']) => object;
type Callable = (...args: unknown[]) => unknown;

// Each stand-in lasts for one expression, so neither the test nor the project ever holds one.
const forFunction: StandInMaker = (target, at) =>
  typeof target !== 'function'
    ? target
    : new Proxy(target, {
        apply: (_, receiver, args) =>
          takeStep({ action: 'call', target, args, at }, (given) => Reflect.apply(target, receiver, given)),
        construct: (_, args) =>
          takeStep({ action: 'construct', target, args, at }, (given) =>
            Reflect.construct(target, given),
          ) as object,
      });

const isRecorded = (target: object, key: string | symbol): key is string =>
  typeof key === 'string' && !isCommonMember(target, key);

const forMethod: StandInMaker = (target, at) =>
  new Proxy(Object.create(null), {
    get(_, member) {
      const method: unknown = Reflect.get(target, member);
      if (typeof method !== 'function') return method;
      const perform = (args: unknown[]): unknown => Reflect.apply(method, target, args);
      // Only some loaders put what CommonJS exports under this name.
      if (member === 'default' && known.has(method))
        return (...args: unknown[]) => takeStep({ action: 'call', target: method, args, at }, perform);
      return (...args: unknown[]) =>
        isRecorded(target, member)
          ? takeStep({ action: 'call', target, member, args, at }, perform)
          : perform(args);
    },
  });

const forMember: StandInMaker = (target, at) =>
  new Proxy(Object.create(null), {
    get(_, member) {
      const perform = (): unknown => Reflect.get(target, member);
      return isRecorded(target, member)
        ? takeStep({ action: 'get', target, member, args: [], at }, perform)
        : perform();
    },
    set(_, member, value) {
      if (!isRecorded(target, member)) return Reflect.set(target, member, value);
      let isSet = false;
      takeStep({ action: 'set', target, member, args: [value], at }, () => {
        isSet = Reflect.set(target, member, value);
      });
      return isSet;
    },
    deleteProperty: (_, member) => Reflect.deleteProperty(target, member),
  });

const standingIn =
  (make: StandInMaker) =>
  (value: unknown, line: number, file: string): unknown => {
    const found = isObject(value) ? known.get(value) : undefined;
    // A test's own data is the project's only once the project has changed it.
    if (!found || (found.data && found.history.changes.length === 0)) return value;
    const at = { file, line };
    return hasRoomFor(file) && isWorthTaking(at, currentRun()) ? make(value as object, at) : value;
  };

/** Each may give a value to use in place of the marked one. */
const HANDLERS: {
  [Kind in keyof MarkDetails]: (value: unknown, detail: MarkDetails[Kind], file: string) => unknown;
} = {
  function: standingIn(forFunction),
  method: standingIn(forMethod),
  member: standingIn(forMember),
  import: (value, [specifier, name], file) => noteImport(value, file, specifier, name),
  binding: (read, [specifier, name], file) => noteImport((read as Callable)(), file, specifier, name),
  reached: (args, name, file) => noteReached(args as unknown[], file, name),
  title: noteTitle,
  body: watchBody,
  callback: (value) => void callbacks.add(value as object),
};

function hook(value: unknown, kind: keyof MarkDetails, detail: never, file: string): unknown {
  try {
    return HANDLERS[kind](value, detail, file) ?? value;
  } catch {
    return value;
  }
}

Object.defineProperty(process, HOOK_NAME, { value: hook, configurable: true, writable: true });
