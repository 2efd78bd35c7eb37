import type { Assessment, BaseFacts, PatchedTree } from '../../evidence/gate.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { DriverName } from '../drivers/drivers.ts';

/** All that defines a probe. It is JSON, so that a run can store one which no case file holds. */
export interface ProbeSpec {
  name: string;
  driver: DriverName;
  /** What the driver calls: a function's file in `$CASE_DIR`, or a command. */
  entry: string;
  /** A command that restores state between inputs. */
  reset?: string;
  detector?: string;
  options: Record<string, Json>;
  /** In place of a detector: a function's file in `$CASE_DIR`. */
  judge?: string;
  attacks: Json[];
  benign: Json[];
  /** Every combination of the matrix. */
  combinations: Json[];
}

/** Where probes come from. `observeProbe` takes any of them, at any time after the base is built. */
export interface ProbeSource {
  /** @param checks What the checks found with this patch. */
  probes(facts: BaseFacts, patched: PatchedTree, checks: Assessment[]): Promise<ProbeSpec[]>;
}

/** The sources that are asked for each patch, once its checks have run. A case's own probes need no patch. */
export const DERIVED_SOURCES: ProbeSource[] = [];
