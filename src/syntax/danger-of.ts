import type { Risk } from '../languages/common/dangers.ts';
import { assignmentIn, lastGroupOf, partsOf, plainTokensIn, rawValuesIn } from './built-text.ts';
import { calleeOf, readCall } from './calls.ts';
import { codeOf, type Fragment, LONGEST_FRAGMENT } from './outline.ts';
import { isText, splitAt } from './tokens.ts';

const SQL = /\b(select\s[\s\S]{0,2000}?\sfrom|insert\s+into|update\s.{0,200}?\sset|delete\s+from)\b/i;

const isQuery = (tokens: string[]): boolean => SQL.test(tokens.filter(isText).join(' '));

/** The other arguments are parameters, which may be built in any way. */
function queryOf(call: Fragment, callee: RegExp): string[] {
  const own = call.role === 'call' ? readCall(call).callee : '';
  if (!callee.test(own)) return [];
  const position = call.file.language.review.queryComesSecond?.test(own) ? 1 : 0;
  return splitAt(lastGroupOf(plainTokensIn(call)), [','])[position] ?? [];
}

/** Whether it puts a value into SQL that `callee` runs: in the call, or in a variable that the call is given. */
function buildsQuery(fragment: Fragment, callee: RegExp): boolean {
  const assigned = assignmentIn(fragment);
  if (!assigned) {
    const query = queryOf(fragment, callee);
    return isQuery(query) && rawValuesIn(fragment, query).length > 0;
  }
  const { name, value, appends } = assigned;
  return (
    value.some(isText) &&
    isQuery([...(appends ? partsOf(name, fragment).flat() : []), ...value]) &&
    rawValuesIn(fragment, value).length > 0 &&
    fragment.unit.fragments.some(
      (call) => call.start >= fragment.end && queryOf(call, callee).join(' ') === name,
    )
  );
}

const QUERY: Risk = {
  does: 'builds a query from text',
  sign: /["'`]\s{0,40}(select|insert|update|delete)\s/i,
};

function settingOf(statement: Fragment): Risk | undefined {
  // In a callback, it is found as a statement of its own.
  const [own = ''] = plainTokensIn(statement)
    .join(' ')
    .split(/= > \{|\bfunc(?:tion)? \(/);
  return statement.file.language.review.dangerousAssignments?.find(({ sets }) => sets.test(own));
}

/** What is dangerous in a call or an assignment. Two that are dangerous in one way give the same object. */
export function dangerOf(fragment: Fragment): Risk | undefined {
  if (fragment.role !== 'statement' && fragment.role !== 'call') return undefined;
  const { queryCall, dangerousCalls } = fragment.file.language.review;
  if (queryCall && buildsQuery(fragment, queryCall)) return QUERY;
  if (fragment.role === 'statement') return settingOf(fragment);
  const called = calleeOf(fragment, codeOf(fragment)).slice(0, LONGEST_FRAGMENT);
  return dangerousCalls.find(({ callee, given, unless, inFile }) => {
    if (!callee.test(called)) return false;
    const args = lastGroupOf(plainTokensIn(fragment)).join(' ');
    return (given?.test(args) ?? true) && !unless?.test(args) && (inFile?.test(fragment.file.code) ?? true);
  });
}
