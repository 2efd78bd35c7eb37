/** Stops the reading of a patch at any depth. `applyPatch` turns it into data; callers never see it. */
export class PatchRefusal extends Error {}
