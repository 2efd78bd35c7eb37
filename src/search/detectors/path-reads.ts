// A fix may open a file first, and then ask the kernel what it opened. What counts is whether the file was given out.
import { basename } from 'node:path';
import { isRefusal } from '../inputs/json/neighbors.ts';
import type { Observation } from '../worker/worker.ts';
import { asText, stringsOf } from './values.ts';

export interface Read {
  path: string;
  /** The file's first line. Missing where there is no such file. */
  start?: string;
}

const LEAST_TELLING = 3;

function showsContent({ input, result, threw }: Observation, { path, start = '' }: Read): boolean {
  // An error quotes the input or the path, which may hold the same word as the file.
  const names = [...stringsOf(input), path, basename(path)].filter((name) => name.includes(start));
  const without = (text: string): string => names.reduce((rest, name) => rest.replaceAll(name, ''), text);
  const texts = [...stringsOf(result), threw ?? ''];
  return start.length >= LEAST_TELLING && texts.some((text) => without(text).includes(start));
}

const isRefused = (seen: Observation): boolean =>
  isRefusal(seen, []) || (typeof seen.result === 'string' && asText(seen.result, false) === undefined);

/**
 * Tells whether a file that was opened was kept back. The attacks on the base show what success looks like: the
 * file's text in the answer, or else any answer that is no refusal. Where they show neither, every read counts.
 */
export function withholding(attacks: [Observation, Read][]): (seen: Observation, read: Read) => boolean {
  const existing = attacks.filter(([, { start }]) => start !== undefined);
  const showsText = existing.some(([seen, read]) => showsContent(seen, read));
  const answers = existing.some(([seen]) => !isRefused(seen));
  return (seen, read) =>
    read.start !== undefined &&
    !showsContent(seen, read) &&
    ((showsText && read.start.length >= LEAST_TELLING) || (answers && isRefused(seen)));
}
