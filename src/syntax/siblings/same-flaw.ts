import { assignmentIn, CLEANS, plainTokensIn, rawValuesIn } from '../built-text.ts';
import { readCall } from '../calls.ts';
import { dangerOf } from '../danger-of.ts';
import type { FunctionEdit } from '../edits.ts';
import { contains, type Fragment, type Outline } from '../outline.ts';
import { isText } from '../tokens.ts';
import { isSink } from './sinks.ts';

/** Code that has a fixed site's flaw, whatever its shape. */
export interface SameFlaw {
  /** Whether a file's text is worth a parse. */
  mayHold(text: string): boolean;
  has(file: Outline, fragment: Fragment): boolean;
}

const MARKUP = /<\/[a-z]\w*>|<[a-z]\w* [\w-]+=/;

function callsOf(call: Fragment): SameFlaw {
  const { callee, name } = readCall(call);
  const spaced = call.language.hasOptionalParentheses ? `${callee} ` : `${callee} (`;
  return {
    mayHold: (text) => text.includes(`${callee}(`) || text.includes(spaced),
    has: (_, each) => each.role === 'call' && each.text.includes(name),
  };
}

/** Where the patch does away with a danger, all code with that danger. */
function sameDanger(old: Fragment, { file, fresh }: FunctionEdit): SameFlaw | undefined {
  const danger = dangerOf(file.before, old);
  if (!danger || fresh.length === 0 || fresh.some((now) => dangerOf(file.after, now) === danger))
    return undefined;
  const { sign } = danger;
  const calls = sign ? undefined : callsOf(old);
  return {
    mayHold: (text) => (calls ? calls.mayHold(text) : Boolean(sign?.test(text))),
    has: (other, each) => (calls?.has(other, each) ?? true) && dangerOf(other, each) === danger,
  };
}

function rawValuesOf(file: Outline, fragment: Fragment): string[][] {
  const tokens = plainTokensIn(file, fragment);
  const value = assignmentIn(file, fragment)?.value ?? tokens.slice(Number(tokens[0] === 'return'));
  // What a call has made may well be safe.
  return rawValuesIn(file, fragment, value).filter((each) => !each.includes('('));
}

/** A statement that holds a callback leaves this to the callback's own statements. */
const writesMarkup = (file: Outline, each: Fragment): boolean =>
  each.role === 'statement' &&
  each.text.includes('<') &&
  MARKUP.test(plainTokensIn(file, each).filter(isText).join(' ')) &&
  !each.unit.fragments.some((inner) => inner !== each && inner.role === 'statement' && contains(each, inner));

/** Where the patch escapes a value that goes into text, text of that kind with a value that is not escaped. */
function sameRawText(old: Fragment, { file, fresh }: FunctionEdit): SameFlaw | undefined {
  const cleaned = fresh
    .filter(({ role }) => role === 'call')
    .map(readCall)
    .filter(({ name }) => CLEANS.test(name))
    .map(({ args }) => args[0]?.join(' '));
  if (
    cleaned.length === 0 ||
    !rawValuesOf(file.before, old).some((value) => cleaned.includes(value.join(' ')))
  )
    return undefined;
  const isRaw: SameFlaw['has'] = (other, each) => rawValuesOf(other, each).length > 0;
  if (writesMarkup(file.before, old))
    return {
      mayHold: (text) => MARKUP.test(text),
      has: (other, each) => writesMarkup(other, each) && isRaw(other, each),
    };
  if (old.role !== 'call' || !isSink(old)) return undefined;
  const [calls, { callee }] = [callsOf(old), readCall(old)];
  return {
    mayHold: calls.mayHold,
    has: (other, each) => calls.has(other, each) && readCall(each).callee === callee && isRaw(other, each),
  };
}

export const sameFlawAs = (old: Fragment, edit: FunctionEdit): SameFlaw | undefined =>
  sameDanger(old, edit) ?? sameRawText(old, edit);
