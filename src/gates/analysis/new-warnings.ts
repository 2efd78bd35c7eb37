import { groupBy } from 'es-toolkit/array';
import type { ChangedFile } from '../../patch/hunks.ts';
import { patchedLineOf } from '../../patch/hunks.ts';
import type { Warning } from './sarif.ts';

/**
 * Ways to know a warning again on the other tree, surest first. Analyzers' own fingerprints are not used:
 * many have none, and some hash the path or the line's number.
 */
function identities(
  { rule, message, file, line = 0 }: Warning,
  changed: ChangedFile | undefined,
  isOfBase: boolean,
): unknown[][] {
  const gist = message.replace(/\d+/g, '0');
  if (!changed)
    return [
      [rule, file, line, message],
      [rule, file, line],
      [rule, file, gist],
    ];
  const { hunks, before, after } = changed;
  const code = (isOfBase ? before : after)[line - 1]?.replace(/\s+/g, '');
  const hunk = hunks.findIndex((each) => {
    const [start, { length }] = isOfBase ? [each.line, each.removed] : [each.patchedLine, each.added];
    return start <= line && line < start + length;
  });
  const place = hunk >= 0 ? `hunk ${hunk}` : isOfBase ? patchedLineOf(hunks, line) : line;
  const isWholeFile = before.length === 0 || after.length === 0;
  return [
    [rule, file, place, code, gist],
    [rule, file, place, code],
    // Moved, maybe to another file.
    [rule, code, gist],
    // On a line that was edited, in a file that kept its name or did not.
    [rule, isWholeFile ? [] : [file, place], gist],
    [rule, file, place],
  ];
}

const WAYS = 5;

/** The patched tree's warnings that the base lacks. Each of the base's excuses one. */
export function newWarnings(onBase: Warning[], onPatched: Warning[], files: ChangedFile[]): Warning[] {
  const changed = new Map(files.map((file) => [file.path, file]));
  const keyed = (warnings: Warning[], isOfBase: boolean) =>
    warnings.map((warning) => ({
      warning,
      keys: identities(warning, changed.get(warning.file ?? ''), isOfBase).map((key) => JSON.stringify(key)),
    }));
  let [old, now] = [keyed(onBase, true), keyed(onPatched, false)];
  for (let way = 0; way < WAYS; way++) {
    const waiting = groupBy(old, ({ keys }) => keys[way] ?? '');
    now = now.filter(({ keys }) => keys[way] === undefined || !waiting[keys[way] ?? '']?.pop());
    old = Object.values(waiting).flat();
  }
  return now.map(({ warning }) => warning);
}
