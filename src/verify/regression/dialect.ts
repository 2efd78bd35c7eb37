import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PYTHON } from '../../search/worker/process.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { asJavaScript, RUNNERS } from './javascript.ts';
import type { TestPlan } from './plan.ts';
import { asPython } from './python.ts';
import { asShell } from './shell.ts';

/** How a project writes its tests. */
export interface Dialect {
  /** Where such a project would keep the file. */
  name: string;
  write(plan: TestPlan): string;
  /** The same test in a form that needs no runner, which the sandbox may lack. */
  bare: { file: string; program: string; write(plan: TestPlan): string };
}

interface Manifest {
  type?: string;
  scripts?: { test?: string };
  devDependencies?: object;
}

function readManifest(folder: string): Manifest | undefined {
  try {
    return JSON.parse(readPlainFile(join(folder, 'package.json'))) as Manifest;
  } catch {
    return undefined;
  }
}

export function dialectOf({ case: subject, source }: Workspace, needsLoader: boolean): Dialect {
  const folder = join(source.folder, subject.workdir);
  const id = subject.id.replace(/[^a-z\d]+/gi, '-');
  const testsIn = (usual: string): string =>
    ['tests', 'test', 'spec'].find((name) => existsSync(join(folder, name))) ?? usual;
  const commands = [...subject.probes.map(({ call }) => call), ...subject.checks.map(({ run }) => run)].join(
    ' ',
  );
  const manifest = readManifest(folder);

  if (!manifest && /\.py\b|\bpython|\bpytest\b/i.test(commands)) {
    const name = `${testsIn('tests')}/test_${id.replaceAll('-', '_')}_regression.py`;
    return { name, write: asPython, bare: { file: 'test.py', program: PYTHON, write: asPython } };
  }
  if (!manifest && subject.probes.length === 0 && !/\bnode\b/.test(commands))
    return {
      name: `${testsIn('tests')}/${id}-regression.sh`,
      write: asShell,
      bare: { file: 'test.sh', program: 'sh', write: asShell },
    };

  const testCommands = `${commands} ${manifest?.scripts?.test}`;
  const known = /\bnode\b.* --test\b/.test(testCommands) ? [] : Object.keys(RUNNERS);
  const runner =
    known.find((name) => testCommands.split(/\W+/).includes(name)) ??
    known.find((name) => Object.hasOwn(manifest?.devDependencies ?? {}, name));
  const isModule = runner === 'vitest' || manifest?.type === 'module';
  return {
    name: `${testsIn('test')}/${id}-regression.test.js`,
    write: (plan) => asJavaScript(plan, isModule, needsLoader, runner),
    bare: { file: 'test.cjs', program: 'node', write: (plan) => asJavaScript(plan, false, needsLoader) },
  };
}
