import type { Node } from '../languages/common/nodes.ts';
import { readCall } from './calls.ts';
import type { ParsedLanguage } from './grammars.ts';
import { codeOf, contains, type Fragment, spanOf, tokensIn } from './outline.ts';
import { inUsualWords } from './tokens.ts';

const CHECKING_NAME =
  /^_*(debug_)?(assert|check|validate|verify|ensure|require|authori[sz]e|reject|refuse)(?![a-z])|_(check|validate|verify|assert)$|^(CHECK|ASSERT|BUG_ON|Validate|Verify|Check)(?![a-z])/;
const LEAVES = /\b(return|throw|raise|goto|continue|break|panic|abort|exit|bail|Err)\b/;
const LONGEST_REFUSAL = 500;

/** What an `if` runs. */
export const bodyOf = (language: ParsedLanguage, node: Node): Node | null =>
  language.is(node, 'if') ? (node.field('consequence') ?? node.field('body')) : null;

/** What a branch runs when its condition holds, less the words of its messages. */
export function consequenceOf(branch: Fragment): string {
  const { language } = branch.file;
  const body = bodyOf(language, branch.node);
  const code = body ? codeOf(branch, spanOf(body)) : '';
  return inUsualWords(code.replace(/"(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'/g, '""'), language);
}

/** A call that is made only for the error that it may raise, such as `assertSafe(name)`. */
function isCheckingCall(fragment: Fragment): boolean {
  if (fragment.role !== 'call' || !CHECKING_NAME.test(readCall(fragment).name)) return false;
  const { length } = tokensIn(fragment);
  // One token more is an `await`, or Rust's `?`.
  return fragment.unit.fragments.some(
    (outer) =>
      outer.role === 'statement' &&
      contains(outer, fragment) &&
      tokensIn(outer).length <= length + 1 &&
      !outer.text.startsWith('return'),
  );
}

/** Whether it stops the code that follows: a short branch that leaves, an assertion or a checking call. */
export function isCheck(fragment: Fragment): boolean {
  if (fragment.role !== 'branch') return fragment.role === 'assertion' || isCheckingCall(fragment);
  const consequence = consequenceOf(fragment).replace(/\s+/g, ' ');
  return consequence.length <= LONGEST_REFUSAL && LEAVES.test(consequence);
}
