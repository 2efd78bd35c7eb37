import { changedFiles, fileOfFrame, indentOf } from '../../evidence/changed-files.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Crash, Frame } from '../../languages/common/crash.ts';
import { isNullUse } from '../../languages/crash-kinds.ts';

const LONGEST_GUARD = 12;
const LONGEST_HEADER = 8;
const WORD = /[A-Za-z_]\w*/g;

/** The lines, from 1, of the function that a frame is in. Indentation tells, in any of our languages. */
function functionAround(
  lines: string[],
  { name, line = 0 }: Frame,
): { first: number; last: number } | undefined {
  const header = new RegExp(String.raw`\b${name.match(WORD)?.at(-1)}\s*[(<[]`);
  let [first, least] = [0, Infinity];
  for (let at = line - 1; at >= 0 && first === 0; at--) {
    const text = lines[at] ?? '';
    if (header.test(text) && indentOf(text) <= least && !/;\s*$/.test(text)) first = at + 1;
    if (text.trim()) least = Math.min(least, indentOf(text));
  }
  if (first === 0) return undefined;
  const depth = indentOf(lines[first - 1] ?? '');
  // A label and a line for the preprocessor stand at the margin too.
  const isOutside = (text: string): boolean => indentOf(text) <= depth && !/^\s*(?:$|#|\w+:\s*$)/.test(text);
  const end = lines.slice(line).findIndex(isOutside);
  return { first, last: end < 0 ? lines.length : line + end + 1 };
}

/** The rest of a sentence on where the bad value comes from, if that is known to be another function. */
function madeElsewhere(crash: Crash, condition: string, header: string): string | undefined {
  const [top, caller] = crash.stack;
  const [maker] = crash.origin ?? [];
  if (maker && maker.name === top?.name) return undefined;
  if (maker) {
    const verb = /use-after-free|double-free/.test(crash.type) ? 'freed' : 'allocated';
    return `the memory is ${verb} in ${maker.name}`;
  }
  const parameters = header.slice(header.indexOf('(')).match(WORD) ?? [];
  const testsParameter = (condition.match(WORD) ?? []).some((word) =>
    parameters.some((other) => other === word),
  );
  const isPassedIn = isNullUse(crash) || /divide-by-zero|^FPE$|index|slice/i.test(crash.type);
  return caller && testsParameter && isPassedIn ? `the value comes from ${caller.name}` : undefined;
}

/** A patch that only returns early in the crashing function leaves the bad value for others to use. */
export function guardLead(patched: PatchedTree, crash: Crash): Partial<Evidence> {
  const [file, ...others] = changedFiles(patched);
  const [top] = crash.stack;
  if (!file || !top || others.length > 0 || !fileOfFrame(top.file, [file.path])) return {};
  const { path, before, hunks } = file;
  const span = functionAround(before, top);
  const added = hunks.flatMap((hunk) => hunk.added);
  const condition = added.filter((line) => /\bif\b/.test(line)).join('\n');
  const isOnlyAGuard =
    added.length <= LONGEST_GUARD &&
    added.some((line) => /\b(?:return|break|continue|goto|raise|throw)\b/.test(line)) &&
    hunks.every(
      ({ line, removed }) => removed.length === 0 && span && line > span.first && line <= span.last,
    );
  if (!span || !condition || !isOnlyAGuard) return {};

  const header =
    before
      .slice(span.first - 1, span.first + LONGEST_HEADER)
      .join('\n')
      .split(/\{|:\n/, 1)[0] ?? '';
  const origin = madeElsewhere(crash, condition, header);
  if (!origin) return {};
  const summary = `The patch only adds a guard to ${top.name}, where the base crashes, but ${origin}. Other code may get the same bad value.`;
  return { leads: [{ kind: 'guard-at-crash-site', summary, file: path, line: hunks[0]?.patchedLine }] };
}
