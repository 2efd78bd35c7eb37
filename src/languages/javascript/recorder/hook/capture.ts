import { types } from 'node:util';
import type { RecordedValue } from '../../../common/recording.ts';
import { limits } from './job.ts';
import { type BodyRun, type KnownObject, known } from './known.ts';
import { builtInName, isObject, isPlain, isSameState, ownValue, sourceOf, stateOf } from './objects.ts';
import { standsAlone } from './stands-alone.ts';

/** In all the arguments of one step. */
export const MOST_VALUES = 4000;

const expression = (source: string): RecordedValue => ({ kind: 'expression', source });

function className(value: object): string {
  const maker = ownValue(Object.getPrototypeOf(value) ?? {}, 'constructor');
  const name = isObject(maker) && ownValue(maker, 'name');
  return typeof name === 'string' && name ? name.slice(0, 100) : 'object';
}

/** What a short expression builds again. */
function expressionFor(value: object): string | undefined {
  const name = builtInName(value);
  if (name) return name;
  if (typeof value === 'function') return standsAlone(sourceOf(value)) ? sourceOf(value) : undefined;
  if (types.isRegExp(value)) return RegExp.prototype.toString.call(value);
  if (types.isDate(value)) return `new Date(${Date.prototype.getTime.call(value)})`;
  const type = className(value);
  if (type === 'URL' || type === 'URLSearchParams') return `new ${type}(${JSON.stringify(String(value))})`;
  if (types.isNativeError(value) && Object.hasOwn(globalThis, type))
    return `new ${type}(${JSON.stringify(String(ownValue(value, 'message') ?? ''))})`;
  return undefined;
}

/** Copies the values of one step as they are now. The same object gives the very same copy. */
export class ValueCapture {
  readonly uses: KnownObject[] = [];
  isStorable = true;
  #room = MOST_VALUES;
  readonly #copies = new Map<object, RecordedValue | 'begun'>();
  readonly #run: BodyRun;

  constructor(run: BodyRun) {
    this.#run = run;
  }

  /** Also makes plain data known, since a later step may use it again. */
  argument(value: unknown): RecordedValue {
    const usedBefore = this.uses.length;
    const copy = this.#copy(value, 0);
    if (!isObject(value) || (copy.kind !== 'list' && copy.kind !== 'mapping')) return copy;
    if (known.get(value)?.value !== copy) {
      const data = {
        state: stateOf(value, MOST_VALUES),
        holds: this.uses.slice(usedBefore),
        isStorable: this.isStorable,
      };
      const made = { value: copy, history: { run: this.#run, changes: [] }, data };
      known.set(value, made);
      this.uses.push(made);
    }
    return copy;
  }

  #unstorable(type: string): RecordedValue {
    this.isStorable = false;
    return { kind: 'unstorable', type };
  }

  #copy(value: unknown, depth: number): RecordedValue {
    if (this.#room-- < 0) return this.#unstorable('large value');
    if (!isObject(value)) return this.#primitive(value);
    const earlier = this.#copies.get(value);
    if (earlier) return earlier === 'begun' ? this.#unstorable('cycle') : earlier;
    this.#copies.set(value, 'begun');
    const copy = this.#known(value) ?? this.#object(value, depth + 1);
    this.#copies.set(value, copy);
    return copy;
  }

  #primitive(value: unknown): RecordedValue {
    if (typeof value === 'string')
      return value.length > limits.characters ? this.#unstorable('long string') : { kind: 'scalar', value };
    if (value === null || typeof value === 'boolean') return { kind: 'scalar', value };
    if (typeof value === 'symbol') return this.#unstorable('symbol');
    if (typeof value === 'bigint') return expression(`${value}n`);
    if (Object.is(value, -0)) return expression('-0');
    return Number.isFinite(value) ? { kind: 'scalar', value: value as number } : expression(String(value));
  }

  #known(value: object): RecordedValue | undefined {
    const found = known.get(value);
    if (!found) return undefined;
    const { data, history } = found;
    // Data that the test has changed since, or that another test used, is copied anew.
    const isCurrent = history.run === this.#run || history.run?.isSetup;
    if (data && !(isCurrent && isSameState(data.state, stateOf(value, MOST_VALUES)))) return undefined;
    this.uses.push(found, ...(data?.holds ?? []));
    this.isStorable &&= data?.isStorable ?? true;
    return found.value;
  }

  #object(value: object, depth: number): RecordedValue {
    if (types.isProxy(value)) return this.#unstorable('Proxy');
    const source = expressionFor(value);
    if (source)
      return source.length > limits.characters ? this.#unstorable('long string') : expression(source);
    if (typeof value === 'function') return this.#unstorable('function');
    if (types.isUint8Array(value)) {
      if (value.length > limits.characters) return this.#unstorable('long buffer');
      return { kind: 'bytes', latin1: Buffer.from(value).toString('latin1') };
    }
    if (depth >= limits.depth) return this.#unstorable('deep value');
    return this.#collection(value, (item) => this.#copy(item, depth), depth);
  }

  #collection(value: object, copy: (item: unknown) => RecordedValue, depth: number): RecordedValue {
    const isSized = types.isSet(value) || types.isMap(value);
    const size = Array.isArray(value) ? value.length : isSized ? value.size : Object.keys(value).length;
    if (size >= limits.items) return this.#unstorable('large value');
    if (Array.isArray(value))
      return { kind: 'list', items: Array.from({ length: size }, (_, at) => copy(ownValue(value, at))) };
    if (types.isSet(value)) return { kind: 'list', type: 'Set', items: Array.from(value, copy) };
    if (types.isMap(value))
      return {
        kind: 'mapping',
        type: 'Map',
        entries: Array.from(value, ([key, item]) => [copy(key), copy(item)]),
      };

    const prototype: object | null = Object.getPrototypeOf(value);
    const inherits = !isPlain(value);
    if (inherits && typeof ownValue(prototype ?? {}, 'constructor') === 'function')
      return this.#unstorable(className(value));
    const entries = Object.keys(value).map((key): [RecordedValue, RecordedValue] => {
      const property = Object.getOwnPropertyDescriptor(value, key) ?? {};
      return [
        copy(key),
        Object.hasOwn(property, 'value') ? copy(property.value) : this.#unstorable('getter'),
      ];
    });
    if (prototype && !inherits) return { kind: 'mapping', entries };
    // The first entry is then the prototype, as in a literal.
    const parent: [RecordedValue, RecordedValue] = [copy('__proto__'), this.#copy(prototype, depth)];
    return prototype
      ? { kind: 'mapping', type: 'inheriting', entries: [parent, ...entries] }
      : { kind: 'mapping', type: 'bare', entries };
  }
}
