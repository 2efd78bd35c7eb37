import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import { WORKERS } from '../../search/worker/worker-files.ts';
import type { Snapshot } from '../../workspace/snapshot.ts';
import type { TestPlan } from './plan.ts';

/** The folder for our own files, beside the case's. */
export const HARNESS = 'harness';

const isPython = (file: string): boolean => /\.py$/i.test(file);

/** The files that one of our worker files imports. */
function importsOf(file: string, text: string): string[] {
  const folder = dirname(file);
  if (!isPython(file))
    return Array.from(text.matchAll(/['"](\.[\w./-]+\.js)['"]/g), ([, path = '']) => join(folder, path));
  return Array.from(text.matchAll(/^from (\.*)([\w.]+) import/gm), ([, dots = '', name = '']) =>
    join(folder, dots.length > 1 ? '..' : '.', `${name.replaceAll('.', '/')}.py`),
  );
}

function harnessFor({ tests }: Pick<TestPlan, 'tests'>): Map<string, Buffer> {
  const wanted = tests.flatMap((test) => {
    if (!('pin' in test)) return [];
    const { call = '', watch = {} } = test.request;
    const watchers = Object.keys(watch).map((name) =>
      isPython(call)
        ? `python/worker/patchassay_worker/watchers/${name.replaceAll('-', '_')}.py`
        : `javascript/worker/watchers/${name}.js`,
    );
    const callers = [call, ...(test.judge ? [test.judge] : [])];
    return [
      ...callers.map((file) => (isPython(file) ? 'python/worker/once.py' : 'javascript/worker/once.js')),
      ...watchers,
    ];
  });
  const files = new Map<string, Buffer>();
  for (const file of wanted) {
    if (files.has(join(HARNESS, file)) || !existsSync(join(WORKERS, file))) continue;
    const text = readFileSync(join(WORKERS, file), 'utf8').replace(/^\/\/# sourceMappingURL.*/m, '');
    files.set(join(HARNESS, file), Buffer.from(text));
    wanted.push(...importsOf(file, text));
  }
  if (wanted.includes('javascript/worker/once.js'))
    files.set(join(HARNESS, 'package.json'), Buffer.from('{ "type": "module" }\n'));
  return files;
}

/** The case's files that the tests name, and those that these name in turn, with the code that calls a probe. */
export function carriedFiles(
  tests: TestPlan['tests'],
  { folder, files: paths }: Snapshot,
): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  const texts = tests.map((test) => ('pin' in test ? JSON.stringify([test.request, test.judge]) : test.run));
  for (const text of texts) {
    // Code may leave out a module's extension, or name a whole folder of inputs.
    const isNamed = (path: string): boolean =>
      text.includes(basename(path)) ||
      [`./${parse(path).name}`, `import ${parse(path).name}`, `from ${parse(path).name} `].some((name) =>
        text.includes(name),
      ) ||
      /^[^\w.-]*($|["'*\s])/.test(text.split(`/${basename(dirname(path))}`)[1]?.slice(0, 2) ?? 'no');
    for (const path of [...paths].filter((each) => !files.has(each) && isNamed(each))) {
      if (!lstatSync(join(folder, path)).isFile()) continue;
      const content = readFileSync(join(folder, path));
      files.set(path, content);
      texts.push(content.toString());
    }
  }
  return new Map([...files, ...harnessFor({ tests })]);
}

/** A file's text, if that can stand in a source file, and on a terminal, as it is. */
export function readableText(content: Buffer): string | undefined {
  const text = content.toString();
  return isUtf8(content) && !/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/u.test(text)
    ? text
    : undefined;
}

/** A string literal that JavaScript and Python read alike, with nothing in it that a terminal acts on. */
export function literal(text: string): string {
  const written = JSON.stringify(text).replace(/[^ -~]/gu, (character) =>
    character.length > 1 ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  // Most texts here are JSON, which reads better without escaped quotes.
  const unescaped = written
    .slice(1, -1)
    .replace(/\\(.)/g, (pair, next: string) => (next === '"' ? next : pair));
  return text.includes("'") ? written : `'${unescaped}'`;
}
