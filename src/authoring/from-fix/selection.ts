// Which of a fix's tests each check gets.

import { posix } from 'node:path';
import { WHOLE_RUN } from '../../gates/own-tests/run-tests.ts';
import { isRunnerFile } from '../../languages/files.ts';
import { definitionsIn, locateTest } from './definitions.ts';
import type { TestFile } from './split.ts';
import { rulesFor, TEST_FILE_RULES } from './test-file-rules.ts';
import { keepOnly, without } from './trim.ts';

export interface Reproducer {
  /** As the runner names it once `files` are laid. */
  id: string;
  files: TestFile[];
  /** The file that defines it, if that could be told. */
  holder?: string;
  /** Whether the fix's other tests were taken out. */
  isAlone: boolean;
}

/** Only a file that survives decoding can be cut as text. */
const textsOf = (files: TestFile[]): Map<string, string> =>
  new Map(
    files
      .filter(({ content }) => Buffer.from(content.toString()).equals(content))
      .map(({ path, content }) => [path, content.toString()]),
  );

const placesOf = (files: TestFile[], id: string): TestFile[] =>
  files.filter(({ path, isInline }) => !isInline || rulesFor(path)?.inline?.mayHold(path, id));

const withText = (file: TestFile, text: string): TestFile => ({ ...file, content: Buffer.from(text) });

/** The helpers and fixtures that a test file names, and those that they name. */
function neededBy(holder: TestFile, files: TestFile[]): TestFile[] {
  const supporting = files.filter(
    ({ path, content, isInline }) =>
      !isInline && path !== holder.path && definitionsIn(path, content.toString()).length === 0,
  );
  const needed = new Set([holder, ...supporting.filter(({ path }) => isRunnerFile(path))]);
  for (const { content } of needed) {
    for (const file of supporting) {
      const { name, dir } = posix.parse(file.path);
      const isFolderModule = TEST_FILE_RULES.some(({ folderModule }) => folderModule === name);
      if (content.includes(isFolderModule ? posix.basename(dir) : name)) needed.add(file);
    }
  }
  return [...needed];
}

/** `mayTrim` is false once the test has been seen to need the others. */
export function chooseReproducer(files: TestFile[], id: string, mayTrim: boolean): Reproducer {
  const found = id === WHOLE_RUN ? undefined : locateTest(textsOf(placesOf(files, id)), id);
  const holder = files.find(({ path }) => path === found?.path);
  if (!found || !holder) return { id, files, isAlone: false };
  const text = holder.content.toString();
  const inline = holder.isInline ? rulesFor(holder.path)?.inline : undefined;
  return {
    id: inline?.idInAppendix(id, text, found.definition.end - 1) ?? id,
    holder: holder.path,
    isAlone: mayTrim,
    files: mayTrim
      ? neededBy(withText(holder, keepOnly(holder.path, holder.before, text, found.definition)), files)
      : files,
  };
}

export function withoutTests(files: TestFile[], ids: string[]): TestFile[] {
  const original = textsOf(files);
  // Several ids may be one definition, as the rows of a table are. The last in a file goes first, so that none moves.
  const found = ids
    .flatMap((id) => {
      // The base's own inline tests run too, and are not ours to drop.
      const isAppended = TEST_FILE_RULES.some(({ inline }) => inline?.isInAppendix(id));
      const places = placesOf(files, id).filter(({ isInline }) => isInline === isAppended);
      return locateTest(textsOf(places), id) ?? [];
    })
    .sort((a, b) => b.definition.end - a.definition.end);
  return files.map((file) => {
    let [text, cutFrom] = [original.get(file.path) ?? '', Number.POSITIVE_INFINITY];
    const own = found.filter(({ path }) => path === file.path);
    for (const { definition } of own) {
      if (definition.end <= cutFrom)
        [text, cutFrom] = [without(file.path, text, definition), definition.start];
    }
    return own.length > 0 ? withText(file, text) : file;
  });
}
