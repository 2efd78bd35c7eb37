// A fix guards the field or the operation that was reported, and its neighbors stay as they were.
import type { Json } from '../../../../languages/common/worker/protocol.ts';
import { isTable } from '../json.ts';
import type { Site } from '../sites.ts';
import type { Kit, Rewrite } from './rewrite.ts';
import { insert, replaceSome, someEdge, someTokens, splice } from './text.ts';

const CHUNK = /[^\s"'()<>[\]{},]+/g;

function benignSite({ dice, benign }: Kit, fits: (site: Site) => boolean): Site | undefined {
  const sites = benign.length > 0 ? dice.pick(benign).filter(fits) : [];
  return sites.length > 0 ? dice.pick(sites) : undefined;
}

const isText = ({ value }: Site): boolean => typeof value === 'string';

/** The payload in place of a benign string, or joined to it. */
function plant(host: string, payload: string, { dice }: Kit): string {
  const tail = payload.slice(dice.chance(0.6) ? 0 : Math.max(0, payload.search(/\W/)));
  return dice.favor([
    payload,
    host + tail,
    splice(host, someTokens(host, dice), payload),
    insert(host, someEdge(host, dice), tail),
    payload + host,
  ]);
}

/** Puts one of the texts somewhere in a benign input. */
export function plantInBenign(texts: Json[], kit: Kit): Json | undefined {
  const payload = texts.length > 0 ? kit.dice.pick(texts) : undefined;
  const site = benignSite(kit, (each) => (typeof payload === 'string' ? isText(each) : !each.isKey));
  if (!site || payload === undefined) return undefined;
  return site.put(typeof payload === 'string' ? plant(String(site.value), payload, kit) : payload);
}

export const moves: Rewrite[] = [
  {
    name: 'the payload moved to another field',
    weight: 6,
    value: (_, kit, { path }) => (path === '' ? plantInBenign(kit.payloads, kit) : undefined),
  },
  {
    name: 'the payload moved to another field',
    weight: 3,
    value(value, kit) {
      const entries = isTable(value) ? Object.entries(value) : [];
      const index = kit.dice.below(entries.length);
      const key = kit.dice.chance(0.4)
        ? benignSite(kit, ({ isKey }) => isKey)?.value
        : kit.dictionary.name(kit.dice);
      const [, moved] = entries[index] ?? [];
      if (moved === undefined || key === undefined) return undefined;
      return Object.fromEntries(entries.toSpliced(index, kit.dice.pick([1, 1, 0]), [String(key), moved]));
    },
  },
  {
    name: 'the payload moved to another field',
    weight: 1,
    value(value, { dice, payloads }) {
      if (isTable(value))
        return Object.fromEntries(
          Object.entries(value).map(([key, item]) =>
            typeof item === 'string' && dice.chance(0.5) ? [item, key] : [key, item],
          ),
        );
      return typeof value === 'string' && payloads.length > 0 ? dice.pick(payloads) : undefined;
    },
  },
  {
    name: 'another operation',
    weight: 5,
    value: (_, kit, { path }) =>
      path === '' ? undefined : benignSite(kit, (site) => site.path === path && !site.isKey)?.value,
  },
  {
    name: 'another operation',
    weight: 2,
    when: /^[\w-]{1,30}$/,
    text: (_, { dice, dictionary }) => dictionary.name(dice),
  },
  {
    name: 'an extra option',
    weight: 3,
    value(value, kit, { path }) {
      if (!isTable(value)) return undefined;
      const { dice, dictionary } = kit;
      const other = benignSite(kit, (site) => site.path === path && isTable(site.value))?.value;
      const option = Object.fromEntries([
        [dictionary.name(dice), dice.favor<Json>([true, false, 1, '', {}])],
      ]);
      const extra = isTable(other) && dice.chance(0.5) ? other : option;
      return dice.chance(0.7) ? { ...extra, ...value } : { ...value, ...extra };
    },
  },
  {
    name: 'a field left out',
    weight: 1,
    value(value, { dice }) {
      if (Array.isArray(value)) return value.toSpliced(dice.below(value.length), 1);
      return isTable(value)
        ? Object.fromEntries(Object.entries(value).toSpliced(dice.below(Object.keys(value).length), 1))
        : undefined;
    },
  },
  {
    name: 'an extra item',
    weight: 2,
    value(value, kit, { path }) {
      if (!Array.isArray(value)) return undefined;
      const { dice } = kit;
      const other = benignSite(kit, (site) => site.path === path)?.value;
      const items = dice.pick([Array.isArray(other) ? other : ['a'], value, [dice.pick(value) ?? 0]]);
      return dice.chance(0.15)
        ? value.toReversed()
        : value.toSpliced(dice.favor([0, value.length, dice.below(value.length)]), 0, ...items);
    },
  },
  {
    name: 'the payload in the syntax of a valid input',
    weight: 3,
    when: /\W/,
    text(text, kit) {
      const host = benignSite(kit, (site) => isText(site) && !site.isKey)?.value;
      const chunks = text.slice(0, 1000).match(CHUNK);
      if (typeof host !== 'string' || !chunks) return undefined;
      const chunk = kit.dice.favor(chunks.sort((a, b) => b.length - a.length));
      const sign = kit.dice.pick(chunk.match(/\W/g) ?? ['']);
      return replaceSome(host, CHUNK, kit.dice, (valid) => {
        // The two are joined at a sign that both have.
        const [own, other] = [chunk.indexOf(sign), valid.indexOf(sign)];
        if (sign === '' || other < 0) return chunk;
        return kit.dice.pick([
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
    text(text, kit) {
      const host = benignSite(kit, (site) => isText(site) && !site.isKey)?.value;
      const joint = kit.dice.favor(['', '\n', ' ', ',', '/', '.', '&', ';', '#']);
      return typeof host === 'string'
        ? kit.dice.favor([host + joint + text, text + joint + host])
        : undefined;
    },
  },
];
