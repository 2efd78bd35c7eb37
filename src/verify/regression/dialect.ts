import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { TestDialect, TestedProject } from '../../languages/common/regression.ts';
import { RUNTIMES, runtimeOf } from '../../languages/runtimes.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { shellDialect } from './shell.ts';

export function dialectOf({ case: { id, workdir, probes, checks }, source }: Workspace): TestDialect {
  const folder = join(source.folder, workdir);
  const project: TestedProject = {
    id: id.replace(/[^a-z\d]+/gi, '-'),
    commands: [...probes.map(({ call }) => call), ...checks.map(({ run }) => run)].join(' '),
    testFolder: ['tests', 'test', 'spec'].find((name) => existsSync(join(folder, name))),
    read: (file) => readPlainFile(join(folder, file)),
  };
  // A shell script cannot call a probe. This writer then steps in, so the others have the first say.
  const fallback = runtimeOf().testWriter;
  const writers = [
    ...RUNTIMES.map(({ testWriter }) => testWriter).filter((each) => each !== fallback),
    fallback,
  ];
  const writer =
    writers.find((each) => each?.ownsProject?.(project)) ??
    writers.find((each) => each?.commands.test(project.commands)) ??
    (probes.length > 0 ? fallback : undefined);
  return (writer?.dialect ?? shellDialect)(project);
}
