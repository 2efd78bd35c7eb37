// The suites beside a package's main one: those of its other runners, and of the packages that use it.
import { posix } from 'node:path';
import { differenceBy, uniqBy } from 'es-toolkit/array';
import { isWithin } from '../sandbox/folders.ts';
import {
  hasIn,
  type Project,
  type ProjectKind,
  type TestCommand,
  type TreeFiles,
  upFrom,
} from './common/project.ts';
import { joinWithAnd, runIn, shellWord } from './common/shell.ts';
import { shellTokensIn } from './common/shell-tokens.ts';
import { PROJECT_KINDS } from './detect.ts';
import { isTestFile, languageOf, manifestAt } from './files.ts';

export interface OtherSuite extends TestCommand {
  name: string;
}

/** A project whose `setup`, `build` and `env` serve the other suites too. Their commands start in its folder. */
export interface WiderProject extends Project {
  otherSuites: OtherSuite[];
  /** The folders of the other packages whose suites run. */
  packages: string[];
}

type OtherPackage = Omit<Project, 'language'> & { folder: string };

const SAMPLES = /(^|\/)_?(examples?|samples?|demos?|docs?|bench(marks?)?|vendor|third[_-]party)(\/|$)/;

/** Fixtures and samples are no part of the project, unless its workspace lists them. */
const packagesOf = (files: TreeFiles, { manifests, isMember }: ProjectKind, workdir: string): string[] =>
  [...new Set([...files.paths].map(posix.dirname))].filter((folder) => {
    if (!hasIn(files, folder, ...manifests)) return false;
    const isAside = SAMPLES.test(folder) || isTestFile(posix.join(folder, 'x'));
    return !isAside || folder === workdir || isMember?.(files, folder);
  });

/** The packages that the patch changes, and all that use one of them, however indirectly. */
function affectedPackages(
  files: TreeFiles,
  kind: ProjectKind,
  workdir: string,
  changed?: string[],
): string[] {
  const all = packagesOf(files, kind, workdir);
  const holders = changed?.flatMap((path) => upFrom(path).find((folder) => all.includes(folder)) ?? []);
  const inside = (
    holders ?? all.filter((folder) => kind.isMember?.(files, folder) || folder === workdir)
  ).filter((folder) => isWithin(workdir, folder));
  const affected = new Set(inside.length > 0 ? inside : [workdir]);
  const uses = all.length > 1 ? all.map((folder) => [folder, kind.uses?.(files, folder, all)] as const) : [];
  for (const each of affected)
    for (const [folder, used] of uses) if (used?.includes(each)) affected.add(folder);
  return [...affected];
}

function hasTests(files: TreeFiles, folder: string, { format }: TestCommand): boolean {
  const holdsTests = (path: string): boolean =>
    (languageOf(path) !== undefined && isTestFile(posix.relative(folder, path))) ||
    Boolean(manifestAt(path)?.testSpans?.(files.read(path)).length);
  return (
    format === 'exit-code' || [...files.paths].some((path) => isWithin(folder, path) && holdsTests(path))
  );
}

/** The steps that `&&` joins, each with the folder in which it runs. */
function stepsOf(command: string | undefined, folder: string): [folder: string, step: string][] {
  if (!command) return [];
  const steps: string[] = [];
  let [depth, from] = [0, 0];
  for (const { text, start, end } of shellTokensIn(command)) {
    depth += Number(/^([({]|if|for)$/.test(text)) - Number(/^([)}]|fi|done)$/.test(text));
    if (text !== '&&' || depth > 0) continue;
    steps.push(command.slice(from, start).trim());
    from = end;
  }
  return [...steps, command.slice(from).trim()].map((step) => {
    const [, elsewhere, inner] = /^\(cd ([\w./@-]+) && (.*)\)$/s.exec(step) ?? [];
    return elsewhere && inner ? [posix.join(folder, elsewhere).replace(/\/$/, ''), inner] : [folder, step];
  });
}

/**
 * Packages of one workspace share steps, such as the install at its root. A step that only another package needs may
 * fail: that package's suite then tells what came of it.
 */
function joined(key: 'setup' | 'build', workdir: string, main: Project, others: OtherPackage[]) {
  const steps = others.flatMap((other) => stepsOf(other[key], other.folder));
  const more = differenceBy(uniqBy(steps, String), stepsOf(main[key], workdir), String);
  return joinWithAnd(
    main[key],
    ...more.map(([folder, step]) => `{ ${runIn(folder, workdir, step)} || true; }`),
  );
}

function suitesIn(folder: string, workdir: string, tests: TestCommand[]): OtherSuite[] {
  const way = posix.relative(workdir, folder);
  return tests.map(({ run, format, report }, index) => ({
    name: [`test in ${folder}`, ...(tests.length > 1 || !way ? [index + (way ? 1 : 2)] : [])].join(' #'),
    run: way ? `cd ${shellWord(way)} || exit; ${run}` : run,
    format,
    report: report && posix.join(way, report),
  }));
}

/** `changed` is missing where the patch's paths are not known: then any package in `workdir` may be changed. */
export function withOtherSuites(
  files: TreeFiles,
  workdir: string,
  project: Project,
  changed?: string[],
): WiderProject {
  const kind = PROJECT_KINDS.find(({ language, uses }) => language === project.language && uses);
  const affected = kind ? affectedPackages(files, kind, workdir, changed) : [];
  const owners = new Set(affected.map((folder) => kind?.ownerOf?.(files, folder) ?? folder));
  const others = [...owners].flatMap((folder) => {
    if (folder === workdir || (isWithin(workdir, folder) && kind?.testsInnerPackages?.(files, workdir)))
      return [];
    const other = kind?.describe(files, folder, affected);
    return other?.test && hasTests(files, folder, other.test) ? [{ ...other, folder, test: other.test }] : [];
  });
  return {
    ...project,
    setup: joined('setup', workdir, project, others),
    build: joined('build', workdir, project, others),
    env: Object.assign({}, ...others.map(({ env }) => env), project.env),
    otherSuites: [
      ...suitesIn(workdir, workdir, project.moreTests ?? []),
      ...others.flatMap(({ folder, test, moreTests = [] }) =>
        suitesIn(folder, workdir, [test, ...moreTests]),
      ),
    ],
    packages: others.map(({ folder }) => folder),
  };
}
