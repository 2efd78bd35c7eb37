import { basename, dirname, join, relative } from 'node:path';
import ignore from 'ignore';
import { INSTALLED_FOLDERS, languageOf, matcher } from '../../languages/files.ts';
import { LANGUAGES } from '../../languages/index.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import { readPlainFile } from '../../workspace/plan.ts';

const isLeftByATool = matcher([
  ...INSTALLED_FOLDERS.map((name) => `**/${name}/**`),
  ...LANGUAGES.flatMap(({ toolOutput = [] }) => toolOutput),
]);

/**
 * Tells which new files a tool wrote, and not the agent.
 * @param written What the case's `build` writes on the base.
 */
export function buildOutputTest(
  source: string,
  files: ReadonlySet<string>,
  written: string[],
): (path: string) => boolean {
  const sourceFolders = new Set([...files].flatMap((path) => [...selfAndParents(dirname(path))])).add('.');
  const built = new Set(
    written.flatMap((path) => [...selfAndParents(path)].filter((part) => !sourceFolders.has(part))),
  );
  const rules = [...files]
    .filter((path) => basename(path) === '.gitignore')
    .map((path) => ({
      folder: dirname(path),
      patterns: ignore({ ignoreCase: false, allowRelativePaths: true }).add(
        readPlainFile(join(source, path)),
      ),
    }));
  const isIgnored = (path: string): boolean =>
    rules.some(
      ({ folder, patterns }) =>
        (folder === '.' || path.startsWith(`${folder}/`)) && patterns.ignores(relative(folder, path)),
    );
  // A package as published often has code in a folder that its own rules ignore, such as `lib/`.
  const isCodeAmongCode = (path: string): boolean =>
    languageOf(path) !== undefined && sourceFolders.has(dirname(path));

  // `patch` leaves these beside a file that it could not change cleanly.
  const isLeftByPatch = (path: string): boolean => files.has(/^(.+)\.(orig|rej)$/.exec(path)?.[1] ?? '');

  return (path) =>
    isLeftByATool(path) ||
    isLeftByPatch(path) ||
    [...selfAndParents(path)].some((part) => built.has(part)) ||
    (isIgnored(path) && !isCodeAmongCode(path));
}
