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

export function readCall({ node, start, text }: Fragment): Call {
  const list = node.field('arguments');
  const at = list ? spanOf(list).start - start : text.search(/[([{]|$/);
  const callee = text.slice(0, at).replace(/(?<!^new)\s+/g, '');
  return {
    callee,
    name: /([\w$]+)!?(?:(?:::)?<.*>)?$/.exec(callee)?.[1] ?? '',
    args: splitAt(tokensOf(text.slice(at)).slice(1, -1), [',']),
  };
}
