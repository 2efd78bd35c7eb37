import type { Lead } from '../../verdict/verdict.ts';
import type { EditedFile } from '../edits.ts';
import { keyOf } from '../outline.ts';
import { leadAt, quoteCode } from '../place.ts';
import { quote } from '../tokens.ts';
import type { Clue } from './clue.ts';
import { guardedClues } from './guarded.ts';
import { isProtected } from './protected.ts';
import { replacedClues } from './replaced.ts';
import { LEAST_SCORE, scoreOf } from './score.ts';
import { type Rest, type Site, search } from './search.ts';

export const MOST_SIBLINGS = 5;
const MOST_CLUES = 40;
const MOST_SITES_A_CLUE = 40;

const isTrivial = ({ kin, shape: { tokens, anchors } }: Clue): boolean =>
  !kin && (tokens.length < 4 || (anchors.length === 0 && tokens.length < 6));

function describe({ clue, file, fragment }: Site): Lead {
  const { before, after } = clue.edit;
  const name = after?.name ?? before?.name;
  const where = name ? quote(name) : clue.file.path;
  const what = clue.guard
    ? `${quoteCode(fragment)} lacks what the patch adds to ${where}: ${quoteCode(clue.guard)}.`
    : `${quoteCode(fragment)} is like the code that the patch replaces in ${where}.`;
  return leadAt('sibling-site', file.path, fragment.line, fragment.unit, what);
}

/** Other places that may need the same fix, best first, one a function and one a line. */
export function findSiblings(files: EditedFile[], rest: Rest): { leads: Lead[]; unread: number } {
  const edits = files.flatMap((file) => file.edits);
  const written = new Set(edits.flatMap(({ fresh }) => fresh));
  const all = edits.flatMap((edit) => [...replacedClues(edit, edits), ...guardedClues(edit)]);
  const distinct = new Map<string, Clue>();
  for (const clue of all
    .filter((each) => !isTrivial(each))
    .sort((a, b) => Number(b.isDirect) - Number(a.isDirect))) {
    const key = `${keyOf(clue.fragment)} ${clue.guard ? keyOf(clue.guard) : ''}`;
    if (!distinct.has(key)) distinct.set(key, clue);
  }
  const { found, unread } = search([...distinct.values()].slice(0, MOST_CLUES), files, rest);

  const ranked = found
    .flatMap(({ sites, spread }) => {
      const open = sites.filter(({ fragment }) => !written.has(fragment));
      const rivals = Math.max(spread, new Set(open.map(({ fragment }) => fragment.unit)).size);
      return (open.length > MOST_SITES_A_CLUE ? [] : open).map((site) => ({
        site,
        score: scoreOf(site, rivals, edits),
      }));
    })
    .filter(({ site, score }) => score >= LEAST_SCORE && !isProtected(site, edits))
    .sort((a, b) => b.score - a.score);
  const best: Site[] = [];
  const isTold = ({ file, fragment: { unit, line } }: Site): boolean =>
    best.some((each) => each.file === file && (each.fragment.unit === unit || each.fragment.line === line));
  for (const { site } of ranked) if (best.length < MOST_SIBLINGS && !isTold(site)) best.push(site);
  return { leads: best.map(describe), unread };
}
