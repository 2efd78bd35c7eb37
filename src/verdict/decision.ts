/** What a person can decide of a run. `accepted` is of the patch as it is, and `regressed` is learned later. */
export const DECISIONS = ['accepted', 'revised', 'rejected', 'superseded', 'regressed'] as const;

export type DecisionKind = (typeof DECISIONS)[number];

/** The parts of the record that `search` can be held to. */
export const FIELDS = ['patch', 'finding', 'lead', 'gap', 'prompt', 'trace', 'decision'] as const;

export type Field = (typeof FIELDS)[number];
