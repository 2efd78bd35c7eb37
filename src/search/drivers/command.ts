import type { Effect } from '../../languages/common/runtime.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { watchersOf } from '../detectors/detectors.ts';
import { JSON_INPUTS } from '../inputs/json/kind.ts';
import type { ProbeSpec } from '../sources/source.ts';
import { workerPool } from '../worker/worker.ts';
import type { Driver } from './driver.ts';

export const SEEN_IN_A_COMMAND: Effect[] = ['commands', 'cpu', 'exits'];

/** Speaks JSON lines to a command in any language. */
export function commandDriver(workspace: Workspace, spec: ProbeSpec): Driver {
  const { entry: run, reset } = spec;
  const pool = workerPool(workspace);
  return {
    title: 'a command',
    sees: SEEN_IN_A_COMMAND,
    inputs: JSON_INPUTS,
    keepsState: true,
    hangHint: 'The command must answer each line with one line, and flush it.',
    open({ layer }, { watch } = {}) {
      const briefing = { entry: { run }, reset, watch: watchersOf(spec, watch), cover: [] };
      return pool.open({ layer, briefing, services: true });
    },
    close: pool.close,
  };
}
