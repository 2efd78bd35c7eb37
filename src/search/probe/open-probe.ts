import type { Tree } from '../../evidence/gate.ts';
import { type OpenDetectors, openDetectors } from '../detectors/open-detectors.ts';
import { openDriver } from '../drivers/drivers.ts';
import type { ProbeSpec } from '../sources/source.ts';

/** One probe, ready to be called on any tree. */
export type OpenProbe = OpenDetectors & { spec: ProbeSpec };

export const openProbe = (base: Tree, spec: ProbeSpec): OpenProbe => ({
  spec,
  ...openDetectors(base, openDriver(base.workspace, spec), spec),
});
