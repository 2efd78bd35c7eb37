import { gatesOfCases, type HasGate } from './gates.ts';
import { heldOutCases, type Rows } from './groups.ts';

export type Tag = 'language' | 'weakness';

/** What the manifest and all the rows together tell of the cases. */
export interface SuiteFacts {
  /** Ids, in order. */
  open: string[];
  heldOut: string[];
  hasGate: HasGate;
  /** By case, since a row with no patch may lack the tag that its case's other rows have. */
  tags: Record<Tag, Map<string, string>>;
}

export function suiteOf(rows: Rows): SuiteFacts {
  const ids = new Set<string>();
  const tags = { language: new Map<string, string>(), weakness: new Map<string, string>() };
  const meet = (id: string, { language, weakness }: Partial<Record<Tag, string>>): void => {
    ids.add(id);
    if (language) tags.language.set(id, language);
    if (weakness) tags.weakness.set(id, weakness);
  };
  for (const attempt of rows.attempts) meet(attempt.case, attempt);
  for (const suiteCase of rows.manifest?.cases ?? []) meet(suiteCase.id, suiteCase);

  const heldOut = heldOutCases(rows);
  return {
    open: [...ids].filter((id) => !heldOut.has(id)).sort(),
    heldOut: [...heldOut].sort(),
    hasGate: gatesOfCases(rows),
    tags,
  };
}
