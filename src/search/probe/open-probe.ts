import type { Tree } from '../../evidence/gate.ts';
import { withRules } from '../derive/rules.ts';
import { type OpenDetectors, openDetectors } from '../detectors/open-detectors.ts';
import { openDriver } from '../drivers/drivers.ts';
import type { ProbeSpec } from '../sources/source.ts';

/** One probe, ready to be called on any tree. */
export type OpenProbe = OpenDetectors & { spec: ProbeSpec };

export function openProbe(base: Tree, spec: ProbeSpec): OpenProbe {
  const open = openDetectors(base, openDriver(base.workspace, spec), spec);
  return {
    ...open,
    spec,
    prepareDetectors: async (...seen) => withRules(spec, await open.prepareDetectors(...seen)),
  };
}
