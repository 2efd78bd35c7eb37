import { lstatSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sumBy } from 'es-toolkit/math';
import { INSTALLED_FOLDERS, isTestFile, languageOf } from '../../languages/files.ts';
import { AGENT_SUPPORT } from '../../languages/parts.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import { fenced } from './quote.ts';

const LARGEST_FILE_BYTES = 2 ** 20;
const MOST_READ_BYTES = 2 ** 27;
const SHORTEST_EXCERPT = 1500;
const MOST_LISTED = 100;
const ROUNDING = 1e-9;
const NEVER_QUOTED = [
  /(^|\/)(\.env.*|.*[.-]lock(\.\w+)?|licen[sc]e.*|copying.*|.*\.(map|svg))$/i,
  ...AGENT_SUPPORT.flatMap(({ neverQuoted }) => neverQuoted ?? []),
];

interface SourceFile {
  path: string;
  text: string;
}

const wordsIn = (text: string): Set<string> => new Set(text.toLowerCase().match(/[a-z_]\w{2,}/g));

/** The text files of a tree, code first, as far as the limit lets them be read. */
export function readSource(folder: string, paths: Iterable<string>): SourceFile[] {
  const wanted = [...paths]
    .filter(
      (path) =>
        !NEVER_QUOTED.some((name) => name.test(path)) &&
        !path.split('/').some((part) => INSTALLED_FOLDERS.includes(part)),
    )
    .sort((a, b) => Number(!languageOf(a)) - Number(!languageOf(b)));
  let bytes = 0;
  return wanted.flatMap((path) => {
    const { size } = lstatSync(join(folder, path));
    if (size > LARGEST_FILE_BYTES || bytes > MOST_READ_BYTES) return [];
    bytes += size;
    const text = readPlainFile(join(folder, path));
    return text && !text.includes('\0') ? [{ path, text }] : [];
  });
}

/** How much a text has of the report's words. A word counts for more, the fewer files have it. */
function relevanceTo(report: string, files: SourceFile[]): (text: string) => number {
  const counts = new Map([...wordsIn(report)].map((word) => [word, 0]));
  const shared = (text: string): string[] => [...wordsIn(text)].filter((word) => counts.has(word));
  for (const { text } of files)
    for (const word of shared(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (text) => sumBy(shared(text), (word) => Math.log(1 + files.length / (counts.get(word) || 1)));
}

/** The run of lines that fits, and has the most to do with the report. */
function excerpt({ path, text }: SourceFile, room: number, relevance: (text: string) => number): string {
  const lines = text.split('\n').map((line) => ({ line, score: relevance(line) }));
  let equals: { start: number; end: number }[] = [];
  let bestScore = -1;
  let [start, size, score] = [0, 0, 0];
  for (const [index, added] of lines.entries()) {
    size += added.line.length + 1;
    score += added.score;
    for (; size > room; start++) {
      size -= (lines[start]?.line.length ?? 0) + 1;
      score -= lines[start]?.score ?? 0;
    }
    if (score > bestScore + ROUNDING) [bestScore, equals] = [score, []];
    const followsOn = equals.length === 0 || equals.at(-1)?.end === index;
    if (followsOn && score > bestScore - ROUNDING) equals.push({ start, end: index + 1 });
  }
  // The middle one of equal runs has the matches in its middle.
  const best = equals[Math.floor(equals.length / 2)] ?? { start: 0, end: 0 };
  const shown = lines.slice(best.start, best.end).map(({ line }) => line);
  return `### ${path}, lines ${best.start + 1} to ${best.end} of ${lines.length}\n\n${fenced(shown.join('\n'))}`;
}

/** Quotes as much as `room` characters hold. Only the report picks the files: the reference would tell where the flaw is. */
export function quoteSource(files: SourceFile[], report: string, room: number): string {
  const relevance = relevanceTo(report, files);
  const ranked = files
    .map((file) => {
      const isProduct = languageOf(file.path) !== undefined && !isTestFile(file.path);
      const rank = Number(isProduct) * 2 + Number(report.includes(basename(file.path))) * 3;
      return { ...file, rank, score: relevance(`${file.path} ${file.text}`) };
    })
    .sort((a, b) => b.rank - a.rank || b.score - a.score || (a.path < b.path ? -1 : 1));

  const parts: string[] = [];
  const leftOut: string[] = [];
  let left = room * 0.95;
  for (const file of ranked) {
    const whole = `### ${file.path}\n\n${fenced(file.text)}`;
    const mayCut = file.rank > 1 && left > 2 * SHORTEST_EXCERPT;
    const part = whole.length <= left ? whole : mayCut && excerpt(file, left * 0.7, relevance);
    if (part) parts.push(part);
    else leftOut.push(file.path);
    left -= part ? part.length + 2 : 0;
  }
  const list = `Not shown: ${leftOut.slice(0, MOST_LISTED).join(', ')}`.slice(0, Math.max(room * 0.05, 0));
  return [...parts, ...(leftOut.length > 0 ? [list] : [])].join('\n\n');
}
