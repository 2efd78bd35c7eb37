import { dirname } from 'node:path';
import { readCall } from '../calls.ts';
import { dangerOf } from '../danger-of.ts';
import type { EditedFile } from '../edits.ts';
import { type Fragment, type Outline, outline, tokensIn } from '../outline.ts';
import { isBuildOutput, isHandWritten, isOwnPath } from '../own-code.ts';
import { languageOf } from '../parse.ts';
import { mayBeVariable } from '../tokens.ts';
import type { Clue } from './clue.ts';
import { matchShape, prefilterOf, type Renaming } from './shape.ts';
import { asksPermission } from './sinks.ts';

/** The files that the patch leaves as they are. */
export interface Rest {
  paths: string[];
  read(path: string): string;
}

/** Code that is like a clue's. */
export interface Site {
  clue: Clue;
  file: Outline;
  fragment: Fragment;
  renaming: Renaming;
  /** False for a call of the same function with other arguments. */
  isSameShape: boolean;
}

// Counts and not times, so that the leads do not depend on the machine.
const MOST_READ_FILES = 3000;
const MOST_READ_CHARACTERS = 24 * 2 ** 20;
const MOST_PARSED_CHARACTERS = 2 ** 20;
/** Code that is in more files than this is an idiom. Only the patch's own files are searched for it. */
const MOST_FILES_A_CLUE = 8;

function sharedFolders(one: string, other: string): number {
  const [ours, theirs] = [dirname(one).split('/'), dirname(other).split('/')];
  const first = ours.findIndex((part, index) => part !== theirs[index]);
  return first < 0 ? ours.length + Number(ours.length === theirs.length) : first;
}

function nearestFirst(paths: string[], edited: string[]): string[] {
  const languages = new Set(edited.map(languageOf));
  const readsOutput = edited.some(isBuildOutput);
  return paths
    .filter(
      (path) => languages.has(languageOf(path)) && isOwnPath(path) && (readsOutput || !isBuildOutput(path)),
    )
    .map((path) => ({ path, nearness: Math.max(...edited.map((each) => sharedFolders(each, path))) }))
    .sort((a, b) => b.nearness - a.nearness || (a.path < b.path ? -1 : 1))
    .map(({ path }) => path);
}

/** Whether other calls of its function count, whatever their arguments look like. */
const isAboutCallee = ({ guard, danger, fragment, isDirect }: Clue): boolean =>
  (guard ?? danger) !== undefined && isDirect && fragment.role === 'call';

/** Another call with the same danger, or of the guarded function with a variable where the guarded one goes. */
function matchCall(clue: Clue, file: Outline, fragment: Fragment): Renaming | undefined {
  if (clue.danger) return dangerOf(file, fragment) === clue.danger ? new Map() : undefined;
  const [ours, theirs] = [readCall(clue.fragment), readCall(fragment)];
  if (ours.callee !== theirs.callee || ours.args.length !== theirs.args.length) return undefined;
  const renaming: Renaming = new Map();
  for (const name of clue.guarded) {
    const at = ours.args.findIndex((tokens) => tokens.includes(name));
    // What another call has made may well be safe.
    const given = theirs.args[at]?.includes('(') && !ours.args[at]?.includes('(') ? [] : theirs.args[at];
    const variable = given?.find((_, index) => mayBeVariable(given, index));
    if (variable) renaming.set(name, variable);
  }
  return renaming.size > 0 || asksPermission(clue.guard) ? renaming : undefined;
}

function sitesIn(file: Outline, clue: Clue): Site[] {
  if (file.language !== clue.file.language) return [];
  const word = isAboutCallee(clue)
    ? readCall(clue.fragment).name
    : (clue.shape.anchors[0]?.replace(/^"|"$/g, '') ?? '');
  return file.units
    .flatMap(({ fragments }) => fragments)
    .filter((each) => each.role === clue.fragment.role && each !== clue.fragment && each.text.includes(word))
    .flatMap((fragment) => {
      const same = matchShape(clue.shape, tokensIn(fragment));
      const renaming = same ?? (isAboutCallee(clue) ? matchCall(clue, file, fragment) : undefined);
      return renaming ? [{ clue, file, fragment, renaming, isSameShape: same !== undefined }] : [];
    });
}

function filterOf(clue: Clue): (text: string) => boolean {
  if (isAboutCallee(clue)) {
    const start = `${readCall(clue.fragment).callee}(`;
    const pattern = prefilterOf(clue.shape);
    return (text) => text.includes(start) || pattern.test(text);
  }
  // With no name or literal to look for, only the same text is worth a parse.
  const { shape } = clue;
  const pattern = prefilterOf(shape.anchors.length > 0 ? shape : { ...shape, isFree: [] });
  return (text) => pattern.test(text);
}

export interface Search {
  /** For each clue, its sites, and the number of other files that seem to hold one. */
  found: { clue: Clue; sites: Site[]; spread: number }[];
  /** How many files the limits left out. */
  unread: number;
}

/** Looks for each clue all over the patched tree, nearest files first. */
export function search(clues: Clue[], edited: EditedFile[], rest: Rest): Search {
  const own = edited.map(({ after }) => after);
  const paths =
    clues.length > 0
      ? nearestFirst(
          rest.paths,
          own.map(({ path }) => path),
        )
      : [];
  const hits = clues.map((clue) => ({ clue, mayHold: filterOf(clue), paths: [] as string[] }));
  let [read, characters] = [0, 0];
  for (const path of paths.slice(0, MOST_READ_FILES)) {
    if (characters > MOST_READ_CHARACTERS) break;
    const text = rest.read(path);
    read++;
    characters += text.length;
    const holding = hits.filter((hit) => hit.paths.length <= MOST_FILES_A_CLUE && hit.mayHold(text));
    if (holding.length > 0 && isHandWritten(text)) for (const hit of holding) hit.paths.push(path);
  }

  const rare = hits.filter((hit) => hit.paths.length <= MOST_FILES_A_CLUE);
  const outlines = new Map<string, Outline | undefined>();
  let room = MOST_PARSED_CHARACTERS;
  for (const path of paths.filter((each) => rare.some((hit) => hit.paths.includes(each)))) {
    const text = rest.read(path);
    if (text.length > room) read--;
    else {
      room -= text.length;
      outlines.set(path, outline(path, text));
    }
  }
  const found = hits.map((hit) => {
    const others = rare.includes(hit) ? hit.paths.flatMap((path) => outlines.get(path) ?? []) : [];
    const sites = [...own, ...others].flatMap((file) => sitesIn(file, hit.clue));
    return { clue: hit.clue, sites, spread: hit.paths.length };
  });
  return { found, unread: paths.length - read };
}
