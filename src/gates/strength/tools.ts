import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Meter } from '../../languages/common/meter.ts';
import { cached } from '../../workspace/cache.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { networkKey, runSetup } from '../../workspace/network/run-setup.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { runStep, type Workspace } from '../../workspace/workspace.ts';

/** What a meter needs, as this machine has it. */
export interface MeterTool {
  meter: Meter;
  answer: string;
  /** The host folder with what it installed. */
  library?: string;
}

/** The changed files that each tool is to measure. */
export type FilesByTool = Map<MeterTool, string[]>;

const lastLine = (output: string): string => output.trim().split('\n').at(-1)?.slice(0, 200) ?? '';

/** No file of the project is read and no patch is laid, so one installation serves every case. */
function install(workspace: Workspace, { tool }: Meter, command: string): Promise<string> {
  const { sandbox, sourceLayer } = workspace;
  return cached(workspace, 'tools', [command, sandbox.fingerprint, networkKey()], async () => {
    const bare = { ...workspace, case: { ...workspace.case, env: {} } };
    const { ending, transcript, folder } = await runSetup(bare, command, sourceLayer);
    const library = join(folder, 'home', 'lib');
    if (succeeded(ending) && (await lstat(library)).isDirectory()) return library;
    const why = `${tool} is not installed, and installing it ${describeEnding(ending)}: ${lastLine(transcript)}`;
    throw new Unavailable('toolchain-missing', 'infrastructure', why);
  });
}

/** Finds or installs a meter's tool. Throws `Unavailable`, with the end of a sentence on what is missing. */
export async function fetchTool(workspace: Workspace, meter: Meter): Promise<MeterTool> {
  const asked = meter.inquiry
    ? await runStep(workspace, { command: meter.inquiry, layer: workspace.sourceLayer })
    : undefined;
  if (asked && !succeeded(asked.ending))
    throw new Unavailable('toolchain-missing', 'infrastructure', lastLine(asked.stdout));
  return {
    meter,
    answer: asked?.stdout ?? '',
    library: meter.install && (await install(workspace, meter, meter.install)),
  };
}
