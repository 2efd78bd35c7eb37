import { posix } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Case } from '../../case/case.ts';
import { isBuildScript, isNativeFile } from '../../languages/native.ts';
import { parseFile } from '../../syntax/parse.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Repository } from '../../verify/repository/describe.ts';
import { filesAt } from '../../verify/repository/tree-files.ts';
import { findProtected } from '../../workspace/protection.ts';
import { bytesAt, type CommitChange, diffBetween } from '../history.ts';
import { rulesFor } from './test-file-rules.ts';

/** A file of tests, or of what they need, as the fix leaves it. */
export interface TestFile {
  /** From the tree's root. */
  path: string;
  content: Buffer;
  executable: boolean;
  /** Its text on the base. */
  before: string;
  /** Set for the tests inside a source file. `content` and `before` then hold those alone. */
  isInline: boolean;
}

/** A fix, taken apart. */
export interface Split {
  tests: TestFile[];
  deletedTests: string[];
  /** Patches: of all but the tests, and of all. */
  withoutTests: Buffer;
  whole: Buffer;
  /** Tests that cannot be laid over another patch. */
  leftOut: string[];
}

const isPlain = ({ mode }: CommitChange): boolean => mode.startsWith('100');

function sourceDiff({ path, kind }: CommitChange, before: string, after: string): string {
  if (before === after) return '';
  const from = kind === 'added' ? '/dev/null' : `a/${path}`;
  const hunks = createTwoFilesPatch(from, `b/${path}`, before, after, undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
  });
  return `diff --git a/${path} b/${path}\n${kind === 'added' ? 'new file mode 100644\n' : ''}${hunks}`;
}

function requireBothHalves(
  { tests, leftOut, withoutTests }: Omit<Split, 'deletedTests' | 'whole'>,
  base: string,
): void {
  if (tests.length === 0)
    throw new InputError(
      `The fix adds or changes no test${leftOut.length > 0 ? ' that could run on the base' : ''}, so nothing in it shows the flaw. If its tests came in a later commit, give that one, with --base for the vulnerable revision. Or write a reproducer, starting from \`patchassay init --base ${base.slice(0, 12)}\`.`,
    );
  if (withoutTests.length === 0)
    throw new InputError(
      'The commit changes tests alone. If the fix came before it, name the vulnerable revision with --base.',
    );
}

export async function splitFix(
  { root, commit: base, files: onBase }: Repository,
  theCase: Case,
  fix: string,
  changes: CommitChange[],
): Promise<Split> {
  const fixed = await filesAt(root, fix);
  const read = (path: string): string => (fixed.paths.has(path) ? fixed : onBase).read(path);
  const { covers } = findProtected(theCase, new Set([...onBase.paths, ...fixed.paths]), read);
  const tests: TestFile[] = [];
  const [deletedTests, leftOut]: [string[], string[]] = [[], []];
  const [code, sourceDiffs]: [string[], string[]] = [[], []];

  // No runner finds a new C test by itself: a build file must name it.
  const newPrograms = changes.filter(
    ({ path, kind }) => kind === 'added' && isNativeFile(path) && covers(path),
  );
  const namesNewTest = (path: string): boolean =>
    isBuildScript(path) &&
    newPrograms.some((program) => fixed.read(path).includes(posix.parse(program.path).name));

  for (const change of changes) {
    const { path, kind, mode } = change;
    if (covers(path) || namesNewTest(path)) {
      if (kind === 'deleted') deletedTests.push(path);
      else if (!isPlain(change)) leftOut.push(path);
      else {
        const content = await bytesAt(root, fix, path);
        const executable = mode === '100755';
        tests.push({ path, content, executable, before: onBase.read(path), isInline: false });
      }
      continue;
    }
    const inline = isPlain(change) ? rulesFor(path)?.inline : undefined;
    const before = inline?.testsOf(parseFile, onBase.read(path)) ?? '';
    const after = inline?.testsOf(parseFile, fixed.read(path), onBase.read(path)) ?? '';
    if (!inline || before === after) {
      code.push(path);
      continue;
    }
    const original = kind === 'added' ? '' : (await bytesAt(root, base, path)).toString();
    const patched = (await bytesAt(root, fix, path)).toString();
    sourceDiffs.push(sourceDiff(change, original, inline.withBaseTests(original, patched)));
    if (kind === 'added') leftOut.push(path);
    else if (after)
      tests.push({ path, content: Buffer.from(after), executable: false, before, isInline: true });
  }

  const ofCode = code.length > 0 ? await diffBetween(root, base, fix, code) : Buffer.alloc(0);
  const withoutTests = Buffer.concat([ofCode, Buffer.from(sourceDiffs.join(''))]);
  requireBothHalves({ tests, leftOut, withoutTests }, base);
  return { tests, deletedTests, leftOut, withoutTests, whole: await diffBetween(root, base, fix) };
}
