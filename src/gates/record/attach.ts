import { uniq } from 'es-toolkit/array';
import { omit } from 'es-toolkit/object';
import { changedFiles } from '../../evidence/changed-files.ts';
import type { PatchedTree, Tree } from '../../evidence/gate.ts';
import type { Language } from '../../languages/common/language.ts';
import { RECORDING_LIMITS, type Recorder } from '../../languages/common/recording.ts';
import { INSTALLED_FOLDERS, languageOf } from '../../languages/files.ts';
import type { Hunk } from '../../patch/hunks.ts';
import { lay, type TreeEdit } from '../../workspace/lay.ts';
import { readExactText, readSource, textOf } from '../../workspace/plan.ts';
import { rebuild } from '../build/assemble.ts';
import { WATCHED_PLACES, watchRuns } from '../watched-runs.ts';
import { type ReadRecordings, readRecordings } from './read-recordings.ts';

/** A language whose code the patch changes, and whose calls can be recorded. */
export interface RecordedLanguage {
  language: Language;
  recorder: Recorder;
  changed: Record<string, number[]>;
}

/** Code that was removed has no line, so those on both sides stand for it. */
const linesOf = ({ patchedLine, added }: Hunk): number[] =>
  added.length > 0
    ? added.map((_, index) => patchedLine + index)
    : [Math.max(1, patchedLine - 1), patchedLine];

/** The languages to record, and the changed files that have no recorder. */
export async function chooseLanguages(
  patched: PatchedTree,
): Promise<{ languages: RecordedLanguage[]; others: string[] }> {
  const files = changedFiles(patched).filter(({ hunks }) => hunks.length > 0);
  const languages: RecordedLanguage[] = [];
  for (const language of uniq(files.map(({ path }) => languageOf(path)))) {
    const own = files.filter(({ path, after }) => languageOf(path) === language && after.length > 0);
    if (!language?.recorder || own.length === 0) continue;
    const changed = Object.fromEntries(own.map(({ path, hunks }) => [path, uniq(hunks.flatMap(linesOf))]));
    languages.push({ language, changed, ...(await language.recorder()) });
  }
  return { languages, others: files.map(({ path }) => path).filter((path) => !languageOf(path)?.recorder) };
}

/** The files of the patched tree, with these edits on top. */
function filesOf({ workspace: { source }, changes }: PatchedTree, tests: TreeEdit[]) {
  const laid = [...changes.flatMap(({ asLaid }) => asLaid ?? []), ...tests];
  const edits = new Map(laid.map((edit) => [edit.path, edit]));
  return {
    paths: uniq([...source.files, ...edits.keys()]).filter((path) => edits.get(path)?.action !== 'remove'),
    read: (path: string): string =>
      edits.has(path) ? textOf(edits.get(path), readExactText) : readSource(source, path, readExactText),
  };
}

/** The tests that a run has in place of the base's. */
export interface OwnTestFiles {
  edits: TreeEdit[];
  paths: string[];
}

/** A tree on which every command is recorded. `runs` gets what each one wrote. */
export interface RecordedTree {
  tree: Tree;
  runs: Map<Recorder, ReadRecordings>;
}

/** Tests may load what the build makes of the edited files. If a compiler refuses those, they may still run as they are. */
async function buildWithEdits(patched: Tree, tests: TreeEdit[], edits: TreeEdit[]): Promise<Tree> {
  if (tests.length + edits.length === 0) return patched;
  const { workspace } = patched;
  const built = await rebuild(patched, edits, await lay(workspace, patched.unbuilt, tests));
  if (built) return built;
  const layer = await lay(workspace, await lay(workspace, patched.layer, tests), edits);
  return { ...patched, layer };
}

export async function attachRecorders(
  patched: PatchedTree,
  languages: RecordedLanguage[],
  tests: OwnTestFiles,
): Promise<RecordedTree> {
  const { workspace } = patched;
  const { paths, read } = filesOf(patched, tests.edits);
  const isTest = (path: string): boolean => workspace.protection.covers(path) || tests.paths.includes(path);
  const own = paths.filter((path) => !path.split('/').some((part) => INSTALLED_FOLDERS.includes(part)));
  const parts = await Promise.all(
    languages.map(({ language, recorder, changed }, index) =>
      recorder.attach({
        folder: WATCHED_PLACES.folder,
        tree: WATCHED_PLACES.tree,
        reports: `${WATCHED_PLACES.reports}/${index}`,
        workdir: workspace.case.workdir,
        sources: own.filter((path) => languageOf(path) === language && !isTest(path)),
        tests: own.filter((path) => languageOf(path) === language && isTest(path)),
        changed: omit(changed, tests.paths),
        ownTests: tests.paths,
        read,
        limits: RECORDING_LIMITS,
      }),
    ),
  );
  const edits = parts
    .flatMap((part) => Object.entries(part.edits ?? {}))
    .map(([path, text]): TreeEdit => ({ path, action: 'write', text, executable: text.startsWith('#!') }));
  const built = await buildWithEdits(patched, tests.edits, edits);

  const runs: RecordedTree['runs'] = new Map();
  const watched = await watchRuns(workspace, {
    parts,
    async collect(reports) {
      for (const [index, { recorder }] of languages.entries()) {
        const written = reports.filter(({ path }) => path.split('/')[1] === String(index));
        // A run that is made again, in a checkout, takes the place of the first.
        if (written.length > 0) runs.set(recorder, await readRecordings(written));
      }
    },
  });
  return { tree: { ...built, workspace: watched }, runs };
}
