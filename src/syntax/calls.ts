import { type Fragment, spanOf } from './outline.ts';
import { splitAt, tokensOf } from './tokens.ts';

export interface Call {
  /** All before the arguments, with no spaces but after `new`: `os.path.join`, `new Function`. */
  callee: string;
  /** The last word of that. */
  name: string;
  /** The tokens of each argument. */
  args: string[][];
}

function argumentsAt({ node, start, text }: Fragment): number {
  const list = node.field('arguments');
  return list ? spanOf(list).start - start : text.search(/[([{]|$/);
}

/** A call's code with its arguments in parentheses, and with no block after them. */
export function withParentheses(fragment: Fragment, code = fragment.text): string {
  const { role, file, node, start } = fragment;
  const list = role === 'call' && file.language.hasOptionalParentheses && node.field('arguments');
  if (!list) return code;
  const [at, end] = [spanOf(list).start - start, spanOf(list).end - start];
  return code[at] === '(' ? code.slice(0, end) : `${code.slice(0, at)}(${code.slice(at, end)})`;
}

/** `code` is the call's whole text, where padding may have cut the fragment's own short. */
export const calleeOf = (fragment: Fragment, code = fragment.text): string =>
  code.slice(0, argumentsAt(fragment)).replace(/(?<!^new)\s+/g, '');

export function readCall(fragment: Fragment): Call {
  const callee = calleeOf(fragment);
  return {
    callee,
    name: /([\w$]+)[!?]?(?:(?:::)?<.*>)?$/.exec(callee)?.[1] ?? '',
    args: splitAt(
      tokensOf(withParentheses(fragment).slice(argumentsAt(fragment)), fragment.file.language).slice(1, -1),
      [','],
    ),
  };
}
