import type { Risk } from '../languages/common/dangers.ts';
import { buildsQuery } from './built-query.ts';
import { lastGroupOf, plainTokensIn } from './built-text.ts';
import { calleeOf } from './calls.ts';
import { codeOf, type Fragment, LONGEST_FRAGMENT, type Outline } from './outline.ts';

const QUERY: Risk = {
  does: 'builds a query from text',
  sign: /["'`]\s{0,40}(select|insert|update|delete)\s/i,
};

function settingOf(file: Outline, statement: Fragment): Risk | undefined {
  // In a callback, it is found as a statement of its own.
  const [own = ''] = plainTokensIn(file, statement)
    .join(' ')
    .split(/= > \{|\bfunc(?:tion)? \(/);
  return file.language.review.dangerousAssignments?.find(({ sets }) => sets.test(own));
}

/** What is dangerous in a call or an assignment. Two that are dangerous in one way give the same object. */
export function dangerOf(file: Outline, fragment: Fragment): Risk | undefined {
  if (fragment.role !== 'statement' && fragment.role !== 'call') return undefined;
  const { queryCall, dangerousCalls } = file.language.review;
  if (queryCall && buildsQuery(file, fragment, queryCall)) return QUERY;
  if (fragment.role === 'statement') return settingOf(file, fragment);
  const called = calleeOf(fragment, codeOf(file, fragment)).slice(0, LONGEST_FRAGMENT);
  return dangerousCalls.find(({ callee, given, unless, inFile }) => {
    if (!callee.test(called)) return false;
    const args = lastGroupOf(plainTokensIn(file, fragment)).join(' ');
    return (given?.test(args) ?? true) && !unless?.test(args) && (inFile?.test(file.code) ?? true);
  });
}
