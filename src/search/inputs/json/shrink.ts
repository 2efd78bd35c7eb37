import { diffChars } from 'diff';
import { distance } from 'fastest-levenshtein';
import type { Json } from '../../../languages/common/worker/protocol.ts';
import type { StillShows } from '../input-kind.ts';
import { isTable } from './json.ts';
import { splice, type TextSpan, tokensOf } from './rewrites/text.ts';
import { type InputSite, sitesOf } from './sites.ts';

const MOST_ROUNDS = 24;
const TRIED_AT_ONCE = 12;
const MOST_IN_A_ROUND = 96;
const LONGEST_COMPARED = 20_000;
const MOST_EDITS = 300;
const MOST_TOKENS = 40;

/** A part of a text that differs from the original, which has `was` in its place. */
export interface TextChange {
  start: number;
  end: number;
  was: string;
}

export function editsBetween(original: string, text: string): TextChange[] {
  const changes = diffChars(original, text, { maxEditLength: MOST_EDITS });
  if (!changes) return [{ start: 0, end: text.length, was: original }];
  const edits: TextChange[] = [];
  let at = 0;
  for (const { added, removed, value } of changes) {
    if (added || removed) {
      if (edits.at(-1)?.end !== at) edits.push({ start: at, end: at, was: '' });
      const edit = edits.at(-1) as TextChange;
      if (removed) edit.was += value;
      else edit.end += value.length;
    }
    if (!removed) at += value.length;
  }
  return edits;
}

const undo = (text: string, edits: TextChange[]): string =>
  edits.reduceRight((result, { start, end, was }) => result.slice(0, start) + was + result.slice(end), text);

function* cuts(text: string, { start, end }: TextChange): Generator<string> {
  for (let size = Math.ceil((end - start) / 2); size >= 1; size = size === 1 ? 0 : Math.ceil(size / 2)) {
    for (let at = start; at < Math.min(end, start + size * 8); at += size)
      yield text.slice(0, at) + text.slice(Math.min(at + size, end));
  }
}

const apart = (a: string, b: string): number =>
  Math.min(a.length, b.length) > 2000 || a.length + b.length > LONGEST_COMPARED
    ? a.length + b.length
    : distance(a, b);

/** How far an input is from the one that it was made from. */
export function distanceFrom(origin: Json, input: Json): number {
  const [from, to] = [JSON.stringify(origin), JSON.stringify(input)];
  return from === to ? 0 : apart(from, to);
}

function* plainerValues({ value, path, isKey }: InputSite, originals: InputSite[]): Generator<Json> {
  const counterpart = originals.find((site) => site.path === path && !site.isKey)?.value;
  if (counterpart !== undefined && !isKey) yield counterpart;
  if (Array.isArray(value)) {
    yield* value.slice(0, 20);
    yield* value.slice(0, 20).map((_, index) => value.toSpliced(index, 1));
  } else if (isTable(value)) {
    const entries = Object.entries(value);
    yield* entries
      .slice(0, 20)
      .flatMap(([, item], index) => [item, Object.fromEntries(entries.toSpliced(index, 1))]);
    if (isTable(counterpart)) {
      yield { ...counterpart, ...value };
      yield* entries.slice(0, 20).map((entry) => ({ ...counterpart, ...Object.fromEntries([entry]) }));
    }
  } else if (typeof value === 'string') {
    const texts = originals.flatMap((site) => (typeof site.value === 'string' ? [site.value] : []));
    const [nearest = ''] = texts.sort((a, b) => apart(a, value) - apart(b, value));
    const edits = editsBetween(nearest, value);
    for (const [index, edit] of edits.slice(0, 12).entries()) {
      // Edits that are near each other often stand or fall together.
      yield* [[edit], edits.slice(index, index + 2), edits.slice(0, index + 1), edits.slice(index)].map(
        (some) => undo(value, some),
      );
      yield* cuts(value, edit);
    }
    // Where a text repeats itself, the edits may be seen in the wrong place.
    const tokens = tokensOf(value);
    for (const [index, [start]] of tokens.length <= MOST_TOKENS ? tokens.entries() : []) {
      yield* tokens.slice(index, index + 4).map(([, end]) => splice(value, [start, end], ''));
      yield splice(value, tokens[index] as TextSpan, 'a');
    }
  }
}

/**
 * Takes back every change to `origin` that the effect does not need. So the result keeps the report's own
 * markers, and differs from it in just the trick.
 */
export async function shrink(input: Json, origin: Json, stillShows: StillShows<Json>): Promise<Json> {
  const originals = sitesOf(origin);
  const tried = new Set<string>();
  let best = { input, distance: distanceFrom(origin, input) };
  for (let round = 0; round < MOST_ROUNDS && best.distance > 0; round++) {
    const made = sitesOf(best.input).flatMap((site) => Array.from(plainerValues(site, originals), site.put));
    const plainer = [...new Map(made.map((each) => [JSON.stringify(each), each]))]
      .filter(([text]) => !tried.has(text))
      .map(([text, each]) => ({ text, input: each, distance: distanceFrom(origin, each) }))
      .filter((each) => each.distance < best.distance)
      .sort((a, b) => a.distance - b.distance || a.text.length - b.text.length)
      .slice(0, MOST_IN_A_ROUND);
    const before = best;
    for (let start = 0; start < plainer.length && best === before; start += TRIED_AT_ONCE) {
      const some = plainer.slice(start, start + TRIED_AT_ONCE);
      for (const { text } of some) tried.add(text);
      best = some[(await stillShows(some.map((each) => each.input))).indexOf(true)] ?? best;
    }
    if (best === before) break;
  }
  return best.input;
}
