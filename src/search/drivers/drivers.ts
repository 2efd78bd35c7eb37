import type { Workspace } from '../../workspace/workspace.ts';
import type { ProbeSpec } from '../sources/source.ts';
import { commandDriver } from './command.ts';
import type { Driver } from './driver.ts';
import { functionDriver } from './function.ts';

/** The drivers that a probe can name. */
const DRIVERS = { function: functionDriver, command: commandDriver };

export type DriverName = keyof typeof DRIVERS;

export const openDriver = (workspace: Workspace, spec: ProbeSpec): Driver =>
  DRIVERS[spec.driver](workspace, spec);
