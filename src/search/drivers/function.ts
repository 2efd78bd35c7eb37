import { join } from 'node:path';
import { runtimeOf } from '../../languages/runtimes.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { detectorNamed, watchersOf } from '../detectors/detectors.ts';
import { JSON_INPUTS } from '../inputs/json/kind.ts';
import type { ProbeSpec } from '../sources/source.ts';
import { workerPool } from '../worker/worker.ts';
import type { Driver } from './driver.ts';

/** Calls a function, inside a worker of its language. */
export function functionDriver(workspace: Workspace, spec: ProbeSpec): Driver {
  const { title, sees, seesIfAsked = [], readsListAsText, errors } = runtimeOf(spec.entry);
  const asked = seesIfAsked.filter((effect) => detectorNamed(spec.detector)?.needs.includes(effect));
  const entry = { call: join(INSIDE.case, spec.entry), name: 'probe' } as const;
  const pool = workerPool(workspace);
  return {
    title,
    sees: [...sees, ...asked],
    inputs: JSON_INPUTS,
    bugErrors: errors.bug,
    keepsState: true,
    readsListAsText,
    open({ layer }, { cover = [], watch, alsoOwn = [] } = {}) {
      const more = Object.fromEntries(alsoOwn.map((name) => [name, { isOwn: true }]));
      const briefing = {
        entry,
        reset: spec.reset,
        watch: { ...watchersOf(spec, watch), ...more, children: { isOwn: false } },
        cover: cover.map((path) => join(INSIDE.tree, path)),
      };
      return pool.open({ layer, briefing, services: true, source: spec.source });
    },
    close: pool.close,
  };
}
