import { assignmentIn, CLEANS, plainTokensIn, rawValuesIn } from '../built-text.ts';
import { readCall } from '../calls.ts';
import { dangerOf } from '../danger-of.ts';
import type { FunctionEdit } from '../edits.ts';
import { contains, type Fragment, withRole } from '../outline.ts';
import { isText } from '../tokens.ts';
import { isSink } from './sinks.ts';

/** Code that has a fixed site's flaw, whatever its shape. */
export interface SameFlaw {
  /** Whether a file's text is worth a parse. */
  mayHold(text: string): boolean;
  has(fragment: Fragment): boolean;
}

const MARKUP = /<\/[a-z]\w*>|<[a-z]\w* [\w-]+=/;

function callsOf(call: Fragment): SameFlaw {
  const { callee, name } = readCall(call);
  const spaced = call.file.language.hasOptionalParentheses ? `${callee} ` : `${callee} (`;
  return {
    mayHold: (text) => text.includes(`${callee}(`) || text.includes(spaced),
    has: (each) => each.role === 'call' && each.text.includes(name),
  };
}

/** Where the patch does away with a danger, all code with that danger. */
function sameDanger(old: Fragment, { fresh }: FunctionEdit): SameFlaw | undefined {
  const danger = dangerOf(old);
  if (!danger || fresh.length === 0 || fresh.some((now) => dangerOf(now) === danger)) return undefined;
  const { sign } = danger;
  const calls = sign ? undefined : callsOf(old);
  return {
    mayHold: (text) => (calls ? calls.mayHold(text) : Boolean(sign?.test(text))),
    has: (each) => (calls?.has(each) ?? true) && dangerOf(each) === danger,
  };
}

function rawValuesOf(fragment: Fragment): string[][] {
  const tokens = plainTokensIn(fragment);
  const value = assignmentIn(fragment)?.value ?? tokens.slice(Number(tokens[0] === 'return'));
  // What a call has made may well be safe.
  return rawValuesIn(fragment, value).filter((each) => !each.includes('('));
}

/** A statement that holds a callback leaves this to the callback's own statements. */
const writesMarkup = (each: Fragment): boolean =>
  each.role === 'statement' &&
  each.text.includes('<') &&
  MARKUP.test(plainTokensIn(each).filter(isText).join(' ')) &&
  !each.unit.fragments.some((inner) => inner !== each && inner.role === 'statement' && contains(each, inner));

/** Where the patch escapes a value that goes into text, text of that kind with a value that is not escaped. */
function sameRawText(old: Fragment, { fresh }: FunctionEdit): SameFlaw | undefined {
  const cleaned = withRole(fresh, 'call')
    .map(readCall)
    .filter(({ name }) => CLEANS.test(name))
    .map(({ args }) => args[0]?.join(' '));
  if (cleaned.length === 0 || !rawValuesOf(old).some((value) => cleaned.includes(value.join(' '))))
    return undefined;
  const isRaw: SameFlaw['has'] = (each) => rawValuesOf(each).length > 0;
  if (writesMarkup(old))
    return {
      mayHold: (text) => MARKUP.test(text),
      has: (each) => writesMarkup(each) && isRaw(each),
    };
  if (old.role !== 'call' || !isSink(old)) return undefined;
  const [calls, { callee }] = [callsOf(old), readCall(old)];
  return {
    mayHold: calls.mayHold,
    has: (each) => calls.has(each) && readCall(each).callee === callee && isRaw(each),
  };
}

export const sameFlawAs = (old: Fragment, edit: FunctionEdit): SameFlaw | undefined =>
  sameDanger(old, edit) ?? sameRawText(old, edit);
