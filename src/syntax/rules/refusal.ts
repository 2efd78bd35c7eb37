import { consequenceOf, isCheck } from '../checks.ts';
import { type Fragment, tokensIn } from '../outline.ts';
import { asksPermission } from '../siblings/sinks.ts';
import { tokensOf } from '../tokens.ts';

/** A branch that leaves with a result is a shortcut. One that leaves like this refuses. */
const REFUSES =
  /\b(throw|raise|panic|abort|bail|goto|Err|40[0-3]|FORBIDDEN|UNAUTHORIZED|BAD_REQUEST)\b|\breturn\b[^;\n]*(\b(false|False|NULL|nullptr|err)\b|-\s*(1|E[A-Z]+)\b|[Ee]rr(or)?|ERR|FAIL)/;

// These are matched against tokens with spaces between them.
const GIVES_NOTHING =
  /(^| )(continue|break|return( (null|undefined|None|nil|0|""|\[ \]|\{ \})( ,)?)*)( \})?$/;
const HOSTILE_TEXT = /"(__proto__|constructor|prototype|[/\\]*\.\.[/\\]*|\\0|\\x00|\\r|\\r\\n|javascript:)"/;
const UPPER_BOUND = /(^| )>=? (\d{2,}|[2-9]\b|0x|sizeof|(\w+ (\.|->) )*\w*(max|limit|capacity))/i;
const DENIAL = /(^| )(!|not|!==?) /;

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
