import { changedCode } from './changed-code.ts';

const MOST_TOKENS = 500_000;
const LONGEST_RUN = 3;
const TOKEN = /[\p{L}\p{N}_$]+|\S/gu;

function tokensOf(lines: string[], most: number): string[] {
  const tokens: string[] = [];
  for (const [token] of lines.join('\n').matchAll(TOKEN)) if (tokens.push(token) >= most) break;
  return tokens;
}

/** How many times a diff adds each run of tokens, or below zero removes it. What it only moves or indents cancels out. */
function netRuns(diff: Uint8Array): Map<string, number> {
  const counts = new Map<string, number>();
  let room = MOST_TOKENS;
  const count = (lines: string[], step: number): void => {
    const tokens = tokensOf(lines, MOST_TOKENS / 2);
    room -= tokens.length;
    for (let length = 1; length <= LONGEST_RUN; length++)
      for (let at = 0; at + length <= tokens.length; at++) {
        const run = tokens.slice(at, at + length).join(' ');
        counts.set(run, (counts.get(run) ?? 0) + step);
      }
  };
  for (const { added, removed } of changedCode(diff)) {
    if (room <= 0) break;
    count(added, 1);
    count(removed, -1);
  }
  return counts;
}

/** From 0 to 1: Dice's coefficient of the runs of one to three tokens that two diffs add and remove. It is no grade. */
export function likeness(patch: Uint8Array, reference: Uint8Array): number {
  const [ours, theirs] = [netRuns(patch), netRuns(reference)];
  let [shared, all] = [0, 0];
  for (const count of theirs.values()) all += Math.abs(count);
  for (const [run, count] of ours) {
    const other = theirs.get(run) ?? 0;
    all += Math.abs(count);
    if (count * other > 0) shared += Math.min(Math.abs(count), Math.abs(other));
  }
  return all === 0 ? 0 : (2 * shared) / all;
}
