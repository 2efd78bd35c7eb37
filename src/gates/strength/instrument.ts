import { join } from 'node:path';
import { fileOfFrame } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Stretch } from '../../languages/common/meter.ts';
import { INSIDE, type Write } from '../../sandbox/sandbox.ts';
import { readSource, textOf } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { readWritten } from '../read-written.ts';
import { WATCHED_PLACES, watchRuns } from '../watched-runs.ts';
import type { FilesByTool } from './tools.ts';

const MOST_REPORT_BYTES = 2 ** 26;

/** A workspace in which every command is watched. */
export interface Instrumented {
  workspace: Workspace;
  /** The lines of the changed files that have run since it was last called, by path in the tree. */
  take(): Stretch[];
}

export async function instrument(
  { workspace, changes }: PatchedTree,
  tools: FilesByTool,
): Promise<Instrumented> {
  const read = (path: string): string =>
    textOf(changes.find((change) => change.path === path)?.asLaid) || readSource(workspace.source, path);
  const metered = [...tools].map(([{ meter, answer }, files]) => ({
    meter,
    files,
    part: meter.instrument({ ...WATCHED_PLACES, files, read, answer }),
  }));
  const parts = metered.map(({ part }) => part);
  const libraries = [...tools.keys()].flatMap(({ library }) => library ?? []);

  const everyPath = [...new Set([...workspace.source.files, ...changes.map(({ path }) => path)])];
  const ran = new Map<string, Stretch>();
  const collect = async (writes: Write[]): Promise<void> => {
    for (const { meter, files, part } of metered) {
      const isReport = (path: string): boolean => path.endsWith(meter.extension);
      const paths = new Map(part.names);
      for (const report of await readWritten(writes, isReport, MOST_REPORT_BYTES)) {
        for (const { file: name, first, last } of meter.read(report)) {
          if (!paths.has(name)) paths.set(name, changedFileNamed(name, files, everyPath) ?? '');
          const file = paths.get(name);
          if (file) ran.set(`${first}:${last}:${file}`, { file, first, last });
        }
      }
    }
  };

  return {
    workspace: await watchRuns(workspace, { parts, libraries, collect }),
    take() {
      const stretches = [...ran.values()];
      ran.clear();
      return stretches;
    },
  };
}

/** A compiler names a file from wherever it ran. A name that fits two files of the tree is credited to neither. */
function changedFileNamed(name: string, changed: string[], everyPath: string[]): string | undefined {
  const path = fileOfFrame(name, changed);
  if (path === undefined || name.startsWith(`${INSIDE.tree}/`))
    return path && join(name) === join(INSIDE.tree, path) ? path : undefined;
  const fits = everyPath.filter((other) => fileOfFrame(name, [other]));
  return fits.length === 1 || join(name) === path ? path : undefined;
}
