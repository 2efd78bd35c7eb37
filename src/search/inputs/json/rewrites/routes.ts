// In JavaScript, `x.__proto__` and `x.constructor.prototype` are one object, and every inherited method leads to
// `Function.prototype`. In Python, `__class__`, `__init__` and `__globals__` lead as far.
import type { Json } from '../../../../languages/common/worker/protocol.ts';
import { isTable } from '../json.ts';
import type { Rewrite, RewriteContext } from './rewrite.ts';
import { replaceSome } from './text.ts';

// `?` is a key that may exist already.
const ROUTES = [
  'constructor prototype',
  '__proto__',
  '? __proto__',
  '? constructor prototype',
  '__proto__ __proto__',
  'toString __proto__',
  'toString constructor prototype',
  'constructor __proto__',
  '__proto__ constructor prototype',
  '? __proto__ __proto__',
  'constructor constructor prototype',
  'constructor __proto__ __proto__',
  '? concat constructor prototype',
  'valueOf __proto__ __proto__',
  'prototype',
  '? ? __proto__',
  'hasOwnProperty constructor prototype',
  '? length constructor prototype',
  '? prototype',
].map((route) => route.split(' '));
const ATTRIBUTE_ROUTES = [
  '__class__',
  '__init__ __globals__',
  '__class__ __init__ __globals__',
  '__class__ __base__',
  '__dict__',
  '? __class__',
  '__class__ __mro__ 1',
  '? __globals__',
  '__init__ __func__ __globals__',
].map((route) => route.split(' '));

const STEP = /__proto__|constructor\W{1,4}prototype|__(?:class|init|globals|dict)__/g;
const KEY = /[./](\w+)|\[["']?(\w+)["']?\]|^(\w+)/g;
const IS_STEP = /^(__\w+__|constructor|prototype)$/;

function someRoute(from: string, { random, dictionary }: RewriteContext): string[] {
  const routes = /proto/.test(from) || from === 'constructor' ? ROUTES : ATTRIBUTE_ROUTES;
  return random
    .favor(routes)
    .map((key) =>
      key === '?' ? random.favor(['a', dictionary.caseWord(random), '0', dictionary.name(random), '']) : key,
    );
}

/** The route as the text around it writes keys. */
function writeRoute(route: string[], text: string, step: string, { random }: RewriteContext): string {
  const at = text.indexOf(step);
  const [before, after] = [text.slice(0, at), text.slice(at + step.length)];
  const quote = /["']$/.exec(before)?.[0] ?? '';
  const guesses = [
    ...(before.endsWith(`[${quote}`) && at > 1 ? [`${quote}][${quote}`] : []),
    ...[/^[./:,|\s]/.exec(after)?.[0], /[./:,|]$/.exec(before)?.[0]].flatMap((sign) => sign ?? []),
    ...['.', '/'],
  ];
  const [first, ...rest] = route;
  if (after.startsWith('[') && random.chance(0.8)) return first + rest.map((key) => `[${key}]`).join('');
  return route.join(random.chance(0.85) ? guesses[0] : random.pick(guesses));
}

const nest = (route: string[], value: Json): Json =>
  route.reduceRight((inner, key): Json => Object.fromEntries([[key, inner]]), value);

function rerouteTable(value: Json, context: RewriteContext): Json | undefined {
  const entries = isTable(value) ? Object.entries(value) : [];
  const index = entries.findIndex(([key]) => IS_STEP.test(key));
  const [key, inner] = entries[index] ?? [];
  if (key === undefined || inner === undefined) return undefined;
  const payload = key === 'constructor' && isTable(inner) ? (inner.prototype ?? inner) : inner;
  const route = someRoute(key, context);
  // Some merges split their keys at dots.
  const leaf = isTable(payload) ? Object.entries(payload)[0] : undefined;
  const rerouted =
    leaf && context.random.chance(0.15)
      ? nest([[...route, leaf[0]].join('.')], leaf[1])
      : nest(route, payload);
  return Object.fromEntries(entries.toSpliced(index, 1, ...Object.entries(rerouted as object)));
}

function rerouteList(value: Json, context: RewriteContext): Json | undefined {
  if (!Array.isArray(value)) return undefined;
  const index = value.findIndex((item) => typeof item === 'string' && IS_STEP.test(item));
  if (index < 0) return undefined;
  const route = someRoute(String(value[index]), context);
  return value.toSpliced(index, value[index + 1] === 'prototype' ? 2 : 1, ...route);
}

const name = 'another route to the same object';

export const routes: Rewrite[] = [
  {
    name,
    weight: 10,
    when: new RegExp(STEP.source),
    text: (text, context) =>
      replaceSome(text, STEP, context.random, (step) =>
        writeRoute(someRoute(step, context), text, step, context),
      ),
  },
  {
    name,
    weight: 2,
    when: /<__proto__>/,
    text(text, context) {
      const route = someRoute('__proto__', context);
      return text
        .replace('<__proto__>', `<${route.join('><')}>`)
        .replace('</__proto__>', `</${route.toReversed().join('></')}>`);
    },
  },
  {
    name: 'another notation for a key',
    weight: 4,
    when: new RegExp(STEP.source),
    text(text, { random }) {
      const [open, close] = random.favor([
        ['[', ']'],
        ['["', '"]'],
        ["['", "']"],
        ['.[', ']'],
        ['[[', ']]'],
        ['/', ''],
        ['.', ''],
        ['..', ''],
        ['[', ''],
        ['."', '"'],
        [':', ''],
      ]);
      return replaceSome(text, KEY, random, (_, keys) => open + (keys.find(Boolean) ?? '') + close);
    },
  },
  {
    name,
    weight: 14,
    value: (value, context) => rerouteTable(value, context) ?? rerouteList(value, context),
  },
];
