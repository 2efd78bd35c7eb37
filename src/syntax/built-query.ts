import { assignmentIn, lastGroupOf, partsOf, plainTokensIn, rawValuesIn } from './built-text.ts';
import { readCall } from './calls.ts';
import type { Fragment, Outline } from './outline.ts';
import { isText, splitAt } from './tokens.ts';

const SQL = /\b(select\s[\s\S]{0,2000}?\sfrom|insert\s+into|update\s.{0,200}?\sset|delete\s+from)\b/i;

const isQuery = (tokens: string[]): boolean => SQL.test(tokens.filter(isText).join(' '));

/** The other arguments are parameters, which may be built in any way. */
function queryOf(file: Outline, call: Fragment, callee: RegExp): string[] {
  const own = call.role === 'call' ? readCall(call).callee : '';
  if (!callee.test(own)) return [];
  const position = file.language.review.queryComesSecond?.test(own) ? 1 : 0;
  return splitAt(lastGroupOf(plainTokensIn(file, call)), [','])[position] ?? [];
}

/** Whether it puts a value into SQL that `callee` runs: in the call, or in a variable that the call is given. */
export function buildsQuery(file: Outline, fragment: Fragment, callee: RegExp): boolean {
  const assigned = assignmentIn(file, fragment);
  if (!assigned) {
    const query = queryOf(file, fragment, callee);
    return isQuery(query) && rawValuesIn(file, fragment, query).length > 0;
  }
  const { name, value, appends } = assigned;
  return (
    value.some(isText) &&
    isQuery([...(appends ? partsOf(file, name, fragment).flat() : []), ...value]) &&
    rawValuesIn(file, fragment, value).length > 0 &&
    fragment.unit.fragments.some(
      (call) => call.start >= fragment.end && queryOf(file, call, callee).join(' ') === name,
    )
  );
}
