// Tells the tests of a patch's text from those of what it does, by running them on trees that differ only in text.
import { basename, parse } from 'node:path';
import { changedFiles, linesOfText } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { capturesIn } from '../../languages/common/patterns.ts';
import { languageOf } from '../../languages/files.ts';
import { hunksBetween } from '../../patch/hunks.ts';
import type { TreeEdit } from '../../workspace/lay.ts';
import { readExactText, readSource, textOf } from '../../workspace/plan.ts';
import { withNewWords } from './messages.ts';
import type { Versions } from './reasons.ts';
import { type Built, buildWith } from './run-tests.ts';
import type { OwnTestsJob } from './search.ts';

export const NEW_WORDING = 'only for the wording of a message';
const SOURCE_TEXT = 'only for the text of the source, which it reads';

const IMPORT =
  /^\s*(?:import|from|#include|require_relative)\b.*|\b(?:require|import)(?:_once)?[( ]\s*['"][^'"]*/gm;

/** One of the two trees, with other text and the same behavior. */
export interface TextTrial {
  /** What is said of a test that has `status` there. */
  reason: string;
  status: 'passed' | 'failed';
  build(): Promise<Built>;
}

/** One version of a file, with the lines that only the other has as comments. */
function withOtherLines(own: string, other: string, mark: string): string {
  const lines = linesOfText(own);
  return hunksBetween(lines, linesOfText(other))
    .reduceRight(
      (all, { line, added }) =>
        all.toSpliced(line - 1, 0, ...added.map((text) => text.replace(/^\s*/, `$&${mark} `))),
      lines,
    )
    .join('\n');
}

/** Whether a test names this file other than to import it, or takes the source of something in it. */
function mayRead(test: Versions, { path, after }: Versions): boolean {
  const language = languageOf(test.path);
  const sourceOf = language?.wording?.sourceOf;
  const offered = new Set([
    ...(language?.testing?.namesOffered?.(after) ?? []),
    ...path.split('/'),
    parse(path).name,
  ]);
  const oldLines = new Set(linesOfText(test.before));
  const written = linesOfText(test.after)
    .filter((line) => !oldLines.has(line))
    .join('\n');
  const taken = sourceOf ? capturesIn(written, new RegExp(sourceOf, 'g')) : [];
  return written.replace(IMPORT, '').includes(basename(path)) || taken.some((name) => offered.has(name));
}

/** The changed code as each tree has it beside the patch's tests, since one file may hold both. */
function codeOf(patched: PatchedTree, forBase: TreeEdit[], forPatched: TreeEdit[]): Versions[] {
  const laid = patched.changes.flatMap(({ asLaid }) => asLaid ?? []);
  const text = (path: string, edits: TreeEdit[]): string => {
    const edit = edits.find((each) => each.path === path);
    const exact = textOf(edit, readExactText) || readSource(patched.workspace.source, path, readExactText);
    return linesOfText(exact).join('\n');
  };
  return changedFiles(patched)
    .filter(({ before, after }) => before.length > 0 && after.length > 0)
    .map(({ path }) => ({ path, before: text(path, forBase), after: text(path, [...forPatched, ...laid]) }));
}

/** The trials that this patch calls for. Most call for none. `forBase` is what the base is given of the patch. */
export function textTrials({ base, patched, edits, written }: OwnTestsJob, forBase: TreeEdit[]): TextTrial[] {
  const files = codeOf(patched, forBase, edits.forPatched).flatMap((file) => {
    const wording = languageOf(file.path)?.wording;
    return wording ? { ...file, wording } : [];
  });
  const trial = (
    side: 'before' | 'after',
    reason: string,
    rewrite: (file: (typeof files)[number]) => string,
  ): TextTrial[] => {
    const rewritten = files.flatMap((file): TreeEdit[] => {
      const text = rewrite(file);
      return text === file[side]
        ? []
        : [{ path: file.path, action: 'write', text, executable: text.startsWith('#!') }];
    });
    if (rewritten.length === 0) return [];
    const [tree, tests] = side === 'before' ? [base, forBase] : [patched, edits.forPatched];
    const others = tests.filter(({ path }) => !rewritten.some((edit) => edit.path === path));
    const build = (): Promise<Built> => buildWith(patched.workspace, tree, [...others, ...rewritten]);
    return [{ reason, status: side === 'before' ? 'passed' : 'failed', build }];
  };
  const commented = (side: 'before' | 'after', other: 'before' | 'after'): TextTrial[] =>
    trial(side, SOURCE_TEXT, (file) =>
      written.some((test) => mayRead(test, file))
        ? withOtherLines(file[side], file[other], file.wording.lineComment)
        : file[side],
    );
  return [
    ...trial('before', NEW_WORDING, ({ path, before, after, wording }) =>
      withNewWords(path, before, after, wording),
    ),
    ...commented('before', 'after'),
    ...commented('after', 'before'),
  ];
}
