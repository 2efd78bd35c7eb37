import { memoize } from 'es-toolkit/function';
import { escapeRegExp } from 'es-toolkit/string';
import type { ParsedLanguage } from '../grammars.ts';
import type { Fragment } from '../outline.ts';

/** Operations that flaws are commonly found at: paths, commands, queries, markup, patterns and raw memory. */
const SINK_NAMES = `path.join path.resolve File open Open Create fopen readFile writeFile sendFile send_file unlink extract
  eval exec spawn system popen Command query Query Exec execute redirect Redirect setHeader fetch load loads sprintf make`;

const sinkCallOf = memoize(({ review, hasOptionalParentheses }: ParsedLanguage): RegExp => {
  const names = `${SINK_NAMES} ${review.sinks}`.trim().split(/\s+/).map(escapeRegExp);
  return new RegExp(`\\b(${names.join('|')})${hasOptionalParentheses ? '[ (]' : '\\s*\\('}`);
});
const SINK_WRITE = /^[$@]?[\w.>-]+\[\$?[a-z]\w*\]\s*=[^=]|\.innerHTML\s*\+?=[^=]/;

const PERMISSION =
  /admin|authori[sz]|authenticated|permission|permitted|\brole|owner|\bcan_?(edit|read|write|delete|access)|csrf/i;

/** A check of who is asking protects whatever comes next, though that uses none of its values. */
export const asksPermission = (guard: Fragment | undefined): boolean => PERMISSION.test(guard?.text ?? '');

export const isSink = ({ role, text, file }: Fragment): boolean =>
  role === 'pattern' || sinkCallOf(file.language).test(text) || SINK_WRITE.test(text);
