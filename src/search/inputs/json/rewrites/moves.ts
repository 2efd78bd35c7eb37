// A fix guards the field or the operation that was reported, and its neighbors stay as they were.
import type { Json } from '../../../../languages/common/worker/protocol.ts';
import { isTable } from '../json.ts';
import type { InputSite } from '../sites.ts';
import type { Rewrite, RewriteContext } from './rewrite.ts';
import { insert, replaceSome, someEdge, someTokens, splice } from './text.ts';

const CHUNK = /[^\s"'()<>[\]{},]+/g;

function benignSite(
  { random, benign }: RewriteContext,
  fits: (site: InputSite) => boolean,
): InputSite | undefined {
  const sites = benign.length > 0 ? random.pick(benign).filter(fits) : [];
  return sites.length > 0 ? random.pick(sites) : undefined;
}

const isText = ({ value }: InputSite): boolean => typeof value === 'string';

/** The payload in place of a benign string, or joined to it. */
function plant(host: string, payload: string, { random }: RewriteContext): string {
  const tail = payload.slice(random.chance(0.6) ? 0 : Math.max(0, payload.search(/\W/)));
  return random.favor([
    payload,
    host + tail,
    splice(host, someTokens(host, random), payload),
    insert(host, someEdge(host, random), tail),
    payload + host,
  ]);
}

/** Puts one of the payloads somewhere in a benign input. */
function plantInBenign(context: RewriteContext): Json | undefined {
  const payload = context.payloads.length > 0 ? context.random.pick(context.payloads) : undefined;
  const site = benignSite(context, (each) => (payload === undefined ? !each.isKey : isText(each)));
  return payload === undefined ? undefined : site?.put(plant(String(site.value), payload, context));
}

export const moves: Rewrite[] = [
  {
    name: 'the payload moved to another field',
    weight: 6,
    value: (_, context, { path }) => (path === '' ? plantInBenign(context) : undefined),
  },
  {
    name: 'the payload moved to another field',
    weight: 3,
    value(value, context) {
      const entries = isTable(value) ? Object.entries(value) : [];
      const index = context.random.below(entries.length);
      const key = context.random.chance(0.4)
        ? benignSite(context, ({ isKey }) => isKey)?.value
        : context.dictionary.name(context.random);
      const [, moved] = entries[index] ?? [];
      if (moved === undefined || key === undefined) return undefined;
      return Object.fromEntries(
        entries.toSpliced(index, context.random.pick([1, 1, 0]), [String(key), moved]),
      );
    },
  },
  {
    name: 'the payload moved to another field',
    weight: 1,
    value(value, { random, payloads }) {
      if (isTable(value))
        return Object.fromEntries(
          Object.entries(value).map(([key, item]) =>
            typeof item === 'string' && random.chance(0.5) ? [item, key] : [key, item],
          ),
        );
      return typeof value === 'string' && payloads.length > 0 ? random.pick(payloads) : undefined;
    },
  },
  {
    name: 'another operation',
    weight: 5,
    value: (_, context, { path }) =>
      path === '' ? undefined : benignSite(context, (site) => site.path === path && !site.isKey)?.value,
  },
  {
    name: 'another operation',
    weight: 2,
    when: /^[\w-]{1,30}$/,
    text: (_, { random, dictionary }) => dictionary.name(random),
  },
  {
    name: 'an extra option',
    weight: 3,
    value(value, context, { path }) {
      if (!isTable(value)) return undefined;
      const { random, dictionary } = context;
      const other = benignSite(context, (site) => site.path === path && isTable(site.value))?.value;
      const option = Object.fromEntries([
        [dictionary.name(random), random.favor<Json>([true, false, 1, '', {}])],
      ]);
      const extra = isTable(other) && random.chance(0.5) ? other : option;
      return random.chance(0.7) ? { ...extra, ...value } : { ...value, ...extra };
    },
  },
  {
    name: 'a field left out',
    weight: 1,
    value(value, { random }) {
      if (Array.isArray(value)) return value.toSpliced(random.below(value.length), 1);
      if (!isTable(value)) return undefined;
      const entries = Object.entries(value);
      return Object.fromEntries(entries.toSpliced(random.below(entries.length), 1));
    },
  },
  {
    name: 'an extra item',
    weight: 2,
    value(value, context, { path }) {
      if (!Array.isArray(value)) return undefined;
      const { random } = context;
      const other = benignSite(context, (site) => site.path === path)?.value;
      const items = random.pick([Array.isArray(other) ? other : ['a'], value, [random.pick(value) ?? 0]]);
      return random.chance(0.15)
        ? value.toReversed()
        : value.toSpliced(random.favor([0, value.length, random.below(value.length)]), 0, ...items);
    },
  },
  {
    name: 'the payload in the syntax of a valid input',
    weight: 3,
    when: /\W/,
    text(text, context) {
      const host = benignSite(context, (site) => isText(site) && !site.isKey)?.value;
      const chunks = text.slice(0, 1000).match(CHUNK);
      if (typeof host !== 'string' || !chunks) return undefined;
      const chunk = context.random.favor(chunks.sort((a, b) => b.length - a.length));
      const sign = context.random.pick(chunk.match(/\W/g) ?? ['']);
      return replaceSome(host, CHUNK, context.random, (valid) => {
        // The two are joined at a sign that both have.
        const [own, other] = [chunk.indexOf(sign), valid.indexOf(sign)];
        if (sign === '' || other < 0) return chunk;
        return context.random.pick([
          chunk,
          chunk.slice(0, own) + valid.slice(other),
          valid.slice(0, other) + chunk.slice(own),
        ]);
      });
    },
  },
  {
    name: 'the payload inside a valid text',
    weight: 2,
    text(text, context) {
      const host = benignSite(context, (site) => isText(site) && !site.isKey)?.value;
      const joint = context.random.favor(['', '\n', ' ', ',', '/', '.', '&', ';', '#']);
      return typeof host === 'string'
        ? context.random.favor([host + joint + text, text + joint + host])
        : undefined;
    },
  },
];
