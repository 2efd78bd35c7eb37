import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, dirname, join, parse } from 'node:path';
import type { RegressionPlan } from '../../languages/common/regression.ts';
import { runtimeOf } from '../../languages/runtimes.ts';
import type { ProbeSpec } from '../../search/sources/source.ts';
import { BUILT_LANGUAGES, loaderFor } from '../../search/worker/worker-files.ts';
import type { Snapshot } from '../../workspace/snapshot.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** The folder for our own files, beside the case's. */
const HARNESS = 'harness';

/** The text of each probe that no case holds, by its file. */
export type ProbeSources = ReadonlyMap<string, string>;

export const sourcesOf = (probes: ProbeSpec[]): ProbeSources =>
  new Map(probes.flatMap(({ entry, source }) => (source === undefined ? [] : [[entry, source]])));

/** The probes and judges that the tests call, each with its watchers. A command has the empty name. */
const callsOf = (tests: RegressionPlan['tests']): { file: string; watchers: string[] }[] =>
  tests.flatMap((test) => {
    if (!('pin' in test)) return [];
    const probe = { file: test.request.call ?? '', watchers: Object.keys(test.request.watch ?? {}) };
    return test.judge ? [probe, { file: test.judge, watchers: [] }] : [probe];
  });

export function callersOf(
  tests: RegressionPlan['tests'],
  workspace: Workspace,
  sources: ProbeSources,
): RegressionPlan['callers'] {
  const commandFor = (file: string): string => {
    const { interpreter, file: program } = runtimeOf(file).once;
    const option = loaderFor(workspace, file, sources.get(file))?.option.inProject;
    return [interpreter, option, `"$CASE_DIR/${HARNESS}/${program}"`].filter(Boolean).join(' ');
  };
  return Object.fromEntries(callsOf(tests).map(({ file }) => [file, commandFor(file)]));
}

function harnessFor(tests: RegressionPlan['tests']): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (const call of callsOf(tests)) {
    const { once, extraFiles = {} } = runtimeOf(call.file);
    const wanted = [once.file, ...call.watchers.map(once.watcherFile)];
    for (const file of wanted) {
      if (files.has(join(HARNESS, file)) || !existsSync(join(BUILT_LANGUAGES, file))) continue;
      const text = readFileSync(join(BUILT_LANGUAGES, file), 'utf8');
      files.set(join(HARNESS, file), Buffer.from(text));
      wanted.push(...once.importsOf(text).map((path) => join(dirname(file), path)));
    }
    for (const [file, text] of Object.entries(extraFiles)) files.set(join(HARNESS, file), Buffer.from(text));
  }
  return files;
}

/** The case's files that the tests name, and those that these name in turn, with the code that calls a probe. */
export function carriedFiles(
  tests: RegressionPlan['tests'],
  { folder, files: paths }: Snapshot,
  sources: ProbeSources,
): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  for (const { file } of callsOf(tests)) {
    const source = sources.get(file);
    if (source !== undefined) files.set(file, Buffer.from(source));
  }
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
  return new Map([...files, ...harnessFor(tests)]);
}
