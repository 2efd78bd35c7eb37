import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileOfFrame } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { Instrumentation, Stretch } from '../../languages/common/meter.ts';
import { shellWord } from '../../languages/common/shell.ts';
import { INSIDE, type Mount, type SandboxRequest, type SandboxResult } from '../../sandbox/sandbox.ts';
import { readSource, textOf } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { readWritten } from '../read-written.ts';
import type { FilesByTool, MeterTool } from './tools.ts';

const FOLDER = '/sandbox/meters';
const REPORTS = '.coverage-reports';
const LAST_CALL = '/tmp/.last-call';
const PLACES = {
  tree: INSIDE.tree,
  folder: FOLDER,
  reports: `${INSIDE.home}/${REPORTS}`,
  lastCall: LAST_CALL,
};
const LAST_CALL_SECONDS = 1;
const MOST_REPORT_BYTES = 2 ** 26;

/** A workspace in which every command is watched. */
export interface Instrumented {
  workspace: Workspace;
  /** The lines of the changed files that have run since it was last called, by path in the tree. */
  take(): Stretch[];
}

function watched(request: SandboxRequest, parts: Instrumentation[], mounts: Mount[]): SandboxRequest {
  const prepared = (command: string): string =>
    `mkdir -p ${PLACES.reports}; PATH=${FOLDER}/bin:$PATH\n${parts.reduce((text, { rewrite }) => rewrite?.(text) ?? text, command)}`;
  const hasServices = (request.services?.length ?? 0) > 0;
  // Services are killed with the sandbox, so they are asked for their counts first.
  const lastCall = hasServices ? [`touch ${LAST_CALL}; sleep ${LAST_CALL_SECONDS}`] : [];
  const afterwards = [...lastCall, ...parts.flatMap((part) => part.afterwards ?? [])];
  const env = { ...request.env, ...(hasServices && { PATCHASSAY_LAST_CALL: '1' }) };
  return {
    ...request,
    command: [
      `sh -c ${shellWord(prepared(request.command))}`,
      '__status=$?',
      ...afterwards.map((code) => `(${code}\n) </dev/null >/dev/null 2>&1`),
      'exit $__status',
    ].join('\n'),
    services: request.services?.map((service) => ({ ...service, run: prepared(service.run) })),
    env: Object.assign(env, ...parts.map((part) => part.env(env))),
    mounts: [...(request.mounts ?? []), ...mounts],
  };
}

async function mountFiles(
  workspace: Workspace,
  parts: Instrumentation[],
  tools: MeterTool[],
): Promise<Mount[]> {
  const folder = workspace.newPath();
  await mkdir(join(folder, 'lib'), { recursive: true });
  for (const [path, text] of parts.flatMap(({ files }) => Object.entries(files))) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text, { mode: 0o755 });
  }
  await workspace.sandbox.adopt(folder);
  return [
    { source: folder, target: FOLDER },
    ...tools.flatMap(({ library }) => (library ? [{ source: library, target: `${FOLDER}/lib` }] : [])),
  ];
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
    part: meter.instrument({ ...PLACES, files, read, answer }),
  }));
  const parts = metered.map(({ part }) => part);

  const mounts = await mountFiles(workspace, parts, [...tools.keys()]);

  const everyPath = [...new Set([...workspace.source.files, ...changes.map(({ path }) => path)])];
  const ran = new Map<string, Stretch>();
  const collect = async (result: SandboxResult): Promise<void> => {
    const writes = await result.writes('home');
    for (const { meter, files, part } of metered) {
      const isReport = (path: string): boolean =>
        path.startsWith(`${REPORTS}/`) && path.endsWith(meter.extension);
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

  const { sandbox } = workspace;
  const run = async (request: SandboxRequest): Promise<SandboxResult> => {
    const result = await sandbox.run(watched(request, parts, mounts));
    await collect(result);
    return result;
  };
  return {
    workspace: { ...workspace, sandbox: { ...sandbox, run } },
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
