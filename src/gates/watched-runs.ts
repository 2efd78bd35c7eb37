// Commands that run with a language's instruments attached: a coverage tool, or a recorder of calls.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Instrumentation } from '../languages/common/meter.ts';
import { shellWord } from '../languages/common/shell.ts';
import {
  INSIDE,
  type Mount,
  type SandboxRequest,
  type SandboxResult,
  type Write,
} from '../sandbox/sandbox.ts';
import type { Workspace } from '../workspace/workspace.ts';

const FOLDER = '/sandbox/instruments';
const REPORTS = '.instrument-reports';
const LAST_CALL_SECONDS = 1;

/** Where things are in a watched run. */
export const WATCHED_PLACES = {
  tree: INSIDE.tree,
  folder: FOLDER,
  reports: `${INSIDE.home}/${REPORTS}`,
  lastCall: '/tmp/.last-call',
};

export interface Instruments {
  parts: Instrumentation[];
  /** Host folders with what a tool installed, shown as `lib/`. */
  libraries?: string[];
  /** Is handed the reports of each run, which are removed after it. */
  collect(reports: Write[]): Promise<void>;
}

function watched(request: SandboxRequest, parts: Instrumentation[], mounts: Mount[]): SandboxRequest {
  const { reports, lastCall } = WATCHED_PLACES;
  const prepared = (command: string): string =>
    `mkdir -p ${reports}; PATH=${FOLDER}/bin:$PATH\n${parts.reduce((text, { rewrite }) => rewrite?.(text) ?? text, command)}`;
  const hasServices = (request.services?.length ?? 0) > 0;
  // Services are killed with the sandbox, so they are asked for their counts first.
  const asking = hasServices ? [`touch ${lastCall}; sleep ${LAST_CALL_SECONDS}`] : [];
  const afterwards = [...asking, ...parts.flatMap((part) => part.afterwards ?? [])];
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

async function mountFiles(workspace: Workspace, { parts, libraries = [] }: Instruments): Promise<Mount[]> {
  const folder = workspace.newPath();
  await mkdir(join(folder, 'lib'), { recursive: true });
  for (const [path, text] of parts.flatMap(({ files }) => Object.entries(files))) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text, { mode: 0o755 });
  }
  await workspace.sandbox.adopt(folder);
  return [
    { source: folder, target: FOLDER },
    ...libraries.map((source) => ({ source, target: `${FOLDER}/lib` })),
  ];
}

/** The same workspace, in which every command is watched. */
export async function watchRuns(workspace: Workspace, instruments: Instruments): Promise<Workspace> {
  const { sandbox } = workspace;
  const mounts = await mountFiles(workspace, instruments);
  const run = async (request: SandboxRequest): Promise<SandboxResult> => {
    const result = await sandbox.run(watched(request, instruments.parts, mounts));
    const writes = await result.writes('home');
    await instruments.collect(
      writes.filter(({ kind, path }) => kind === 'file' && path.startsWith(`${REPORTS}/`)),
    );
    return result;
  };
  return { ...workspace, sandbox: { ...sandbox, run } };
}
