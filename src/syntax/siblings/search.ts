import { dirname } from 'node:path';
import { readCall } from '../calls.ts';
import type { EditedFile } from '../edits.ts';
import { parsedLanguageOf } from '../grammars.ts';
import { type Fragment, type Outline, outline, tokensIn } from '../outline.ts';
import { isBuildOutput, isHandWritten, isOwnPath } from '../own-code.ts';
import { isText, mayBeVariable } from '../tokens.ts';
import type { FixedSite } from './fixed-site.ts';
import { looseShapeOf, matchLoosely, matchShape, prefilterOf, type Renaming, type Shape } from './shape.ts';
import { asksPermission, isSink } from './sinks.ts';

/** The files that the patch leaves as they are. */
export interface UntouchedFiles {
  paths: string[];
  read(path: string): string;
}

/** Code that is like a fixed site's. */
export interface Sibling {
  fixed: FixedSite;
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
const MOST_FILES_A_SITE = 8;

function sharedFolders(one: string, other: string): number {
  const [ours, theirs] = [dirname(one).split('/'), dirname(other).split('/')];
  const first = ours.findIndex((part, index) => part !== theirs[index]);
  return first < 0 ? ours.length + Number(ours.length === theirs.length) : first;
}

function nearestFirst(paths: string[], files: Outline[]): string[] {
  const edited = files.map(({ path }) => path);
  const languages = new Set(edited.map(parsedLanguageOf));
  const readsOutput = edited.some(isBuildOutput);
  return paths
    .filter(
      (path) =>
        languages.has(parsedLanguageOf(path)) && isOwnPath(path) && (readsOutput || !isBuildOutput(path)),
    )
    .map((path) => ({ path, nearness: Math.max(...edited.map((each) => sharedFolders(each, path))) }))
    .sort((a, b) => b.nearness - a.nearness || (a.path < b.path ? -1 : 1))
    .map(({ path }) => path);
}

/** Whether other calls of its function count, whatever their arguments look like. */
const isAboutCallee = ({ guard, fragment, isDirect }: FixedSite): boolean =>
  guard !== undefined && isDirect && fragment.role === 'call';

/** Another call of the guarded function, with a variable where the guarded one goes. */
function matchCall(fixed: FixedSite, fragment: Fragment): Renaming | undefined {
  const [ours, theirs] = [readCall(fixed.fragment), readCall(fragment)];
  if (ours.callee !== theirs.callee || ours.args.length !== theirs.args.length) return undefined;
  const renaming: Renaming = new Map();
  for (const name of fixed.guarded) {
    const at = ours.args.findIndex((tokens) => tokens.includes(name));
    // What another call has made may well be safe.
    const given = theirs.args[at]?.includes('(') && !ours.args[at]?.includes('(') ? [] : theirs.args[at];
    const variable = given?.find((_, index) => mayBeVariable(given, index));
    if (variable) renaming.set(name, variable);
  }
  return renaming.size > 0 || asksPermission(fixed.guard) ? renaming : undefined;
}

/** At a risky call, it matters little where an argument comes from. Elsewhere, members tell code apart. */
const looseOf = ({ isDirect, fragment, shape }: FixedSite): Shape | undefined =>
  isDirect && isSink(fragment) && fragment.role !== 'pattern' ? looseShapeOf(shape) : undefined;

function sitesIn(file: Outline, fixed: FixedSite): Sibling[] {
  if (file.language !== fixed.fragment.file.language) return [];
  const fragments = file.units.flatMap((unit) => unit.fragments).filter((each) => each !== fixed.fragment);
  const { sameFlaw, shape } = fixed;
  const loose = looseOf(fixed);
  const word = isAboutCallee(fixed)
    ? readCall(fixed.fragment).name
    : ((loose ?? shape).anchors[0]?.replace(/^"|"$/g, '') ?? '');
  const mayMatch = ({ role, text }: Fragment): boolean => role === fixed.fragment.role && text.includes(word);
  const matchOtherwise = (fragment: Fragment): Renaming | undefined => {
    if (sameFlaw) return new Map();
    if (isAboutCallee(fixed)) return matchCall(fixed, fragment);
    return loose && matchLoosely(loose, tokensIn(fragment));
  };
  return fragments.filter(sameFlaw?.has ?? mayMatch).flatMap((fragment) => {
    const same = matchShape(shape, tokensIn(fragment));
    const renaming = same ?? matchOtherwise(fragment);
    return renaming ? [{ fixed, fragment, renaming, isSameShape: same !== undefined }] : [];
  });
}

function filterOf(fixed: FixedSite): (text: string) => boolean {
  const { sameFlaw, shape, guard, fragment } = fixed;
  if (sameFlaw) return sameFlaw.mayHold;
  const { language } = fragment.file;
  if (isAboutCallee(fixed)) {
    const start = `${readCall(fragment).callee}${language.hasOptionalParentheses ? '' : '('}`;
    const pattern = prefilterOf(shape, language);
    return (text) => text.includes(start) || pattern.test(text);
  }
  // With no name or literal to look for, only the same text is worth a parse, or a write whose key is now tested.
  const isWorthIt = shape.anchors.length > 0 || (guard && isSink(fragment) && tokensIn(guard).some(isText));
  const pattern = prefilterOf(isWorthIt ? (looseOf(fixed) ?? shape) : { ...shape, isFree: [] }, language);
  return (text) => pattern.test(text);
}

export interface SiblingSearch {
  /** For each fixed site, its siblings, and the number of other files that seem to hold one. */
  found: { fixed: FixedSite; sites: Sibling[]; spread: number }[];
  /** How many files the limits left out. */
  unread: number;
}

/** Looks for each fixed site all over the patched tree, nearest files first. */
export function search(fixedSites: FixedSite[], edited: EditedFile[], rest: UntouchedFiles): SiblingSearch {
  if (fixedSites.length === 0) return { found: [], unread: 0 };
  const own = edited.map(({ after }) => after);
  const paths = nearestFirst(rest.paths, own);
  const hits = fixedSites.map((fixed) => ({ fixed, mayHold: filterOf(fixed), paths: [] as string[] }));
  let [read, characters] = [0, 0];
  for (const path of paths.slice(0, MOST_READ_FILES)) {
    if (characters > MOST_READ_CHARACTERS) break;
    const text = rest.read(path);
    read++;
    characters += text.length;
    const holding = hits.filter((hit) => hit.paths.length <= MOST_FILES_A_SITE && hit.mayHold(text));
    if (holding.length > 0 && isHandWritten(text)) for (const hit of holding) hit.paths.push(path);
  }

  const rare = hits.filter((hit) => hit.paths.length <= MOST_FILES_A_SITE);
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
    const sites = [...own, ...others].flatMap((file) => sitesIn(file, hit.fixed));
    return { fixed: hit.fixed, sites, spread: hit.paths.length };
  });
  return { found, unread: paths.length - read };
}
