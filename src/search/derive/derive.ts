import type { Derivation, DeriveJob } from './derivation.ts';

export const deriveProbes = async (_job: DeriveJob): Promise<Derivation> => ({
  probes: [],
  leads: [],
  notSearched: [],
  log: [],
});
