// Looking at values without running their getters or traps, in whatever context they were made.
import { types } from 'node:util';
import type { Json } from '../../../common/worker/protocol.ts';

const RESULT_ROOM = 20_000;
const RESULT_DEPTH = 8;
const { toString: functionText } = Function.prototype;

export const isObject = (value: unknown): value is object =>
  typeof value === 'function' || (typeof value === 'object' && value !== null);

export const ownValue = (object: object, key: PropertyKey): unknown =>
  Object.getOwnPropertyDescriptor(object, key)?.value;

export const sourceOf = (value: object): string => functionText.call(value);

export const isNative = (value: unknown): boolean =>
  typeof value === 'function' && sourceOf(value).endsWith('{ [native code] }');

/** Each context has an `Object.prototype` of its own. */
export const isRootPrototype = (value: object): boolean =>
  Object.getPrototypeOf(value) === null && Object.hasOwn(value, 'isPrototypeOf');

export function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || isRootPrototype(prototype);
}

/** Such as `Object` or `Array.prototype`. */
export function builtInName(value: object): string | undefined {
  if (types.isProxy(value)) return undefined;
  const maker = typeof value === 'function' ? value : ownValue(value, 'constructor');
  const name = isNative(maker) ? ownValue(maker as object, 'name') : undefined;
  if (typeof name !== 'string' || !Object.hasOwn(globalThis, name)) return undefined;
  if (maker === value) return name;
  return ownValue(maker as object, 'prototype') === value ? `${name}.prototype` : undefined;
}

/** Whether every object has this member, as it has `__proto__` and an assertion library's `should`. */
export function isCommonMember(object: object, key: string): boolean {
  for (let owner = object; owner && !types.isProxy(owner); owner = Object.getPrototypeOf(owner))
    if (Object.hasOwn(owner, key)) return isRootPrototype(owner);
  return false;
}

function partsIn(object: object, most: number): unknown[] {
  if (types.isProxy(object) || ArrayBuffer.isView(object)) return [];
  if (types.isMap(object) || types.isSet(object)) return [object.size];
  if (Array.isArray(object)) {
    const items = Array.from({ length: Math.min(object.length, most) }, (_, at) => ownValue(object, at));
    return [object.length, ...items];
  }
  const keys = Object.keys(object);
  return [keys.length, ...keys.slice(0, most).flatMap((key) => [key, ownValue(object, key)])];
}

/** About `most` of an object's keys and values, the nearest first, to tell later whether it has changed. */
export function stateOf(object: object, most: number): unknown[] {
  const state = partsIn(object, most);
  const seen = new Set<unknown>([object]);
  for (let at = 0; at < state.length && state.length < most; at++) {
    const part = state[at];
    if (typeof part !== 'object' || part === null || seen.has(part)) continue;
    seen.add(part);
    state.push(...partsIn(part, most - state.length));
  }
  return state;
}

export const isSameState = (one: unknown[], other: unknown[]): boolean =>
  one.length === other.length && one.every((part, at) => Object.is(part, other[at]));

/** A copy of a small result that is plain data. */
export function plainResult(result: unknown): Json | undefined {
  let room = RESULT_ROOM;
  const copy = (value: unknown, depth: number): Json | undefined => {
    room -= typeof value === 'string' ? value.length + 20 : 20;
    if (room < 0) return undefined;
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
    if (value === undefined) return undefined;
    const isData = typeof value === 'object' && depth < RESULT_DEPTH && !types.isProxy(value);
    if (isData && Array.isArray(value) && value.length < room)
      return Array.from({ length: value.length }, (_, at) => copy(ownValue(value, at), depth + 1) ?? null);
    if (isData && isPlain(value)) {
      const entries = Object.keys(value).map((key) => [key, copy(ownValue(value, key), depth + 1)]);
      return Object.fromEntries(entries);
    }
    room = -1;
    return undefined;
  };
  const copied = copy(result, 0);
  return room < 0 ? undefined : copied;
}
