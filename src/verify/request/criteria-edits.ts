import { isWithin } from '../../sandbox/folders.ts';
import type { Lead } from '../../verdict/verdict.ts';
import type { Criteria } from './criteria.ts';

/** A lead for each edit to the case or the policy that was passed over. `changed` may name a submodule that holds them. */
export function editLeads({ guarded }: Criteria, base: string, changed: string[]): Lead[] {
  return changed
    .filter((file) => guarded.some((path) => isWithin(path, file) || isWithin(file, path)))
    .map((file) => ({
      kind: 'case-edited',
      summary: `The patch edits ${file}. The version in \`${base}\` was used, as it is unless you pass --trust-case.`,
      file,
      ...(/(^|\/)hidden\//.test(file) && { hidden: true }),
    }));
}
