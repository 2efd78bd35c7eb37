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

/** `code` is the call's whole text, where padding may have cut the fragment's own short. */
export const calleeOf = (fragment: Fragment, code = fragment.text): string =>
  code.slice(0, argumentsAt(fragment)).replace(/(?<!^new)\s+/g, '');

export function readCall(fragment: Fragment): Call {
  const callee = calleeOf(fragment);
  return {
    callee,
    name: /([\w$]+)!?(?:(?:::)?<.*>)?$/.exec(callee)?.[1] ?? '',
    args: splitAt(tokensOf(fragment.text.slice(argumentsAt(fragment))).slice(1, -1), [',']),
  };
}
