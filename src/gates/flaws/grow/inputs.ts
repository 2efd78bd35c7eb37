import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { FlawCheck } from '../../../case/case.ts';
import { isSource } from '../../../evidence/changed-files.ts';
import { type Bytes, replaceAt, toBuffer } from '../../../search/inputs/bytes/bytes.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import { filesFor, namedCaseFiles, namedPaths } from '../../case-variant.ts';
import { countAfter, countsIn, withCount } from './counts.ts';
import { type Growth, growthsOf, largestFor } from './growths.ts';

export const MOST_FILES = 3;
const LARGEST_PLAIN_INPUT = 2 ** 16;
/** Linux takes twice this in one argument, and the whole command is one. */
const LONGEST_COMMAND = 2 ** 16;

/** A quoted word, or a plain one that is no part of a path or a variable. */
const WORD = /'([^']*)'|"((?:[^"\\$`]|\\.)*)"|"(?:[^"\\]|\\.)*"|([^\s'"|&;<>()]+)/g;
/** The number after these is no size of an input. */
const SETTING = /\b(?:sleep|timeout|ulimit|exit|kill|chmod)\s+(?:-\S+\s+)*$/;

/** A part of what a check gives to the code under test, and a way to make it larger. */
export interface GrowingInput {
  /** The file that holds it. With none, the command does. */
  file?: string;
  /** Set if that file is the tree's, and not the case's. */
  isInTree?: boolean;
  growth: Growth;
  /** The most bytes that the file or the command may have. */
  largest: number;
  /** Set where a number grows, and not the text: its value in the check. */
  count?: number;
}

/** A grown file, or else a command, as a finding's `input`. */
export function asJson(file: string | undefined, bytes: Bytes): object {
  const content = toBuffer(bytes);
  if (!file) return { command: content.toString() };
  return content.length > LARGEST_PLAIN_INPUT
    ? { file, gzip: true, base64: gzipSync(content).toString('base64') }
    : { file, base64: content.toString('base64') };
}

const isScript = (file: string, text: Bytes): boolean =>
  !file.startsWith('inputs/') && (isSource(file) || file.endsWith('.sh') || text.startsWith('#!'));

export const asBytes = (text: string): Bytes => Buffer.from(text).toString('latin1');

function ofCount(text: Bytes, count: number, file?: string): GrowingInput {
  const times = (factor: number): Bytes => withCount(text, count, countAfter(count, factor));
  return { file, growth: { least: withCount(text, count, 1), times }, largest: Infinity, count };
}

function inCommand(command: Bytes): { texts: GrowingInput[]; counts: number[] } {
  const texts: GrowingInput[] = [];
  const counts: number[] = [];
  for (const { 1: single, 2: double, 3: plain, index } of command.matchAll(WORD)) {
    const word = single ?? double ?? plain;
    const before = command.slice(Math.max(0, index - 100), index);
    const isProgram = /(?:^|[|&;(\n])\s*$/.test(before);
    if (word === undefined || plain?.includes('$') || SETTING.test(before) || isProgram) continue;
    if (/^[1-9]\d{0,6}$/.test(word)) {
      counts.push(Number(word));
      continue;
    }
    const within = (grown: Bytes): Bytes =>
      replaceAt(command, index + Number(plain === undefined), word.length, grown);
    for (const { least, times } of growthsOf(word)) {
      const growth = { least: within(least), times: (factor: number) => within(times(factor)) };
      texts.push({ growth, largest: LONGEST_COMMAND });
    }
  }
  return { texts: texts.sort((a, b) => a.growth.least.length - b.growth.least.length), counts };
}

export const ofData = ([file, bytes]: [string, Bytes]): GrowingInput[] =>
  growthsOf(bytes).map((growth) => ({ file, growth, largest: largestFor(bytes.length) }));

/** The data files of the case that a check's command or its scripts name, and those scripts. */
export function filesOf(
  workspace: Workspace,
  check: FlawCheck,
): Record<'data' | 'scripts', [string, Bytes][]> {
  const { folder, files } = filesFor(workspace, check);
  const named = [...namedCaseFiles(workspace, check)];
  const scripts = named.filter(([file, text]) => isScript(file, text));
  const words = new Set([check.run, ...scripts.map(([, text]) => text)].join('\n').match(/[\w.+-]+/g));
  const inScripts = [...files].filter((file) => words.has(basename(file)));
  const isData = (file: string): boolean =>
    !isScript(file, '') &&
    !scripts.some(([script]) => script === file) &&
    statSync(join(folder, file)).size < largestFor(Infinity) / 2;
  const data = [...new Set([...namedPaths(workspace, check), ...inScripts])]
    .filter(isData)
    .slice(0, MOST_FILES);
  const read = (file: string): [string, Bytes] => [file, readFileSync(join(folder, file), 'latin1')];
  return { data: data.map(read), scripts: scripts.map(([file]) => read(file)) };
}

/** All that could be grown of a check's input, the likeliest first, and the check's own code. */
export function findInputs(
  workspace: Workspace,
  check: FlawCheck,
  isCrash: (code: string) => boolean,
): { inputs: GrowingInput[]; code: string } {
  const { data, scripts } = filesOf(workspace, check);
  const command = asBytes(check.run);
  const code = [command, ...scripts.map(([, text]) => text)].join('\n');
  const { texts, counts } = inCommand(command);
  const counted = (text: Bytes, file?: string, given: number[] = []): GrowingInput[] =>
    countsIn(text, isCrash(code), given).map((count) => ofCount(text, count, file));
  const inputs = [
    ...data.flatMap(ofData),
    ...counted(command, undefined, counts),
    ...scripts.flatMap(([file, text]) => counted(text, file)),
    ...texts,
  ];
  return { inputs, code };
}
