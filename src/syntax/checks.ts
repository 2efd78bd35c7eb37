import type { Node } from '../languages/common/nodes.ts';
import { readCall } from './calls.ts';
import type { ParsedLanguage } from './grammars.ts';
import { codeOf, contains, type Fragment, spanOf, tokensIn } from './outline.ts';
import { asksPermission } from './siblings/sinks.ts';
import { inUsualWords, tokensOf } from './tokens.ts';

const CHECKING_NAME =
  /^_*(debug_)?(assert|check|validate|verify|ensure|require|authori[sz]e|reject|refuse)(?![a-z])|_(check|validate|verify|assert)$|^(CHECK|ASSERT|BUG_ON|Validate|Verify|Check)(?![a-z])/;
const LEAVES = /\b(return|throw|raise|goto|continue|break|panic|abort|exit|bail|Err)\b/;
/** A branch that leaves with a result is a shortcut. One that leaves like this refuses. */
const REFUSES =
  /\b(throw|raise|panic|abort|bail|goto|Err|40[0-3]|FORBIDDEN|UNAUTHORIZED|BAD_REQUEST)\b|\breturn\b[^;\n]*(\b(false|False|NULL|nullptr|err)\b|-\s*(1|E[A-Z]+)\b|[Ee]rr(or)?|ERR|FAIL)/;
const LONGEST_REFUSAL = 500;

// These are matched against tokens with spaces between them.
const GIVES_NOTHING =
  /(^| )(continue|break|return( (null|undefined|None|nil|0|""|\[ \]|\{ \})( ,)?)*)( \})?$/;
const HOSTILE_TEXT = /"(__proto__|constructor|prototype|[/\\]*\.\.[/\\]*|\\0|\\x00|\\r|\\r\\n|javascript:)"/;
const UPPER_BOUND = /(^| )>=? (\d{2,}|[2-9]\b|0x|sizeof|(\w+ (\.|->) )*\w*(max|limit|capacity))/i;
const DENIAL = /(^| )(!|not|!==?) /;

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

/** Leaving with nothing is as often a shortcut, so the condition must tell that it guards. */
function guards(check: Fragment): boolean {
  const code = tokensIn(check).join(' ');
  return HOSTILE_TEXT.test(code) || UPPER_BOUND.test(code) || (asksPermission(check) && DENIAL.test(code));
}

/** Whether a check turns input away, and does not just spare work. */
export function isRefusal(check: Fragment): boolean {
  if (!isCheck(check)) return false;
  if (check.role !== 'branch') return true;
  const consequence = consequenceOf(check);
  // With another branch inside, that one is the check.
  if (/\bif\b/.test(consequence)) return false;
  if (REFUSES.test(consequence) || check.file.language.review.refusal?.test(consequence)) return true;
  return GIVES_NOTHING.test(tokensOf(consequence).join(' ')) && guards(check);
}
