import type { ProbeSource } from './source.ts';

/** The sources that are asked for each patch, once its checks have run. A case's own probes need no patch. */
export const DERIVED_SOURCES: ProbeSource[] = [];
