import { isField, kindOf, type Node, partsOf } from '../../languages/common/nodes.ts';
import { functionName } from '../function-name.ts';
import type { ParsedLanguage } from '../grammars.ts';
import { nodesOfKinds } from '../parse.ts';
import { inUsualWords } from '../tokens.ts';
import { isFunction, type ParsedSource } from './source.ts';

const THROWS = /^(throw|raise|goto)\b|^([\w:.]+[.:])?(_?[eE]xit|abort|panic|bail|unreachable|Fatal\w*)!?\(/;
const LEAVES = /^(return|break|continue)\b/;
const YIELDS_FAILURE =
  /^(return\s+)?(\(?(false|False|null|NULL|nullptr|nil|None|undefined|-\w+)\)?;?$|Err\(|.*\b(err|errors|Errorf|\w*Error)\b)/;
const SOUNDS_LIKE_FAILURE = /\b(E[A-Z]{3,}|[45]\d\d)\b|err|fail|reject|refus|den(y|ied)|forbid|invalid|warn/i;
const ERROR_CLASS = /^[^{:]*(\bextends |\(| < )[\w.\\]*(Error|Exception)\b/;
const LONGEST_READ = 200;

const startOf = (language: ParsedLanguage, node: Node): string =>
  inUsualWords(node.text().slice(0, LONGEST_READ), language);

const isBlock = ({ is }: ParsedLanguage, node: Node): boolean => is(node, 'block', 'else');

/** The start of a body's last statement. */
function endingOf(language: ParsedLanguage, body: Node): string {
  let last = body;
  for (let inner = partsOf(last).at(-1); inner && isBlock(language, last); inner = partsOf(last).at(-1))
    last = inner;
  return startOf(language, last);
}

/** Whether a branch ends by throwing, or by giving what stands for a failure. */
export function fails(language: ParsedLanguage, body: Node): boolean {
  const text = endingOf(language, body);
  return (
    THROWS.test(text) ||
    /^return;?$/.test(text) ||
    (LEAVES.test(text) && YIELDS_FAILURE.test(text)) ||
    text.startsWith('Err(')
  );
}

/** Whether a statement is in an error's class, or in a function that its file calls only to throw the result. */
function makesTheError(source: ParsedSource, statement: Node): boolean {
  const { language } = source;
  const around = statement.ancestors();
  const isErrorClass = (node: Node): boolean =>
    language.is(node, 'class') && ERROR_CLASS.test(startOf(language, node));
  if (around.some(isErrorClass)) return true;
  const maker = around.find((node) => isFunction(language, node));
  const name = maker && functionName(language, maker);
  if (!name || !/^\w+$/.test(name)) return false;
  const calls = nodesOfKinds(source, language.kindsOf('identifier'), `^${name}$`).filter((use) =>
    /call|invocation/.test(kindOf(use.parent())),
  );
  const isThrown = (call: Node): boolean => call.ancestors().some((node) => language.is(node, 'throw'));
  return calls.length > 0 && calls.every(isThrown);
}

/**
 * Whether a statement is there only to turn an input away, so that valid use has no way to it.
 * Any branch that leaves early counts: no rule can tell `return notFound()` from a result.
 */
export function onlyRefuses(source: ParsedSource, statement: Node): boolean {
  const { language } = source;
  const own = startOf(language, statement);
  if (language.mutation.isCleanup?.(statement) || makesTheError(source, statement)) return true;
  const returnsFailure = own.startsWith('return') && YIELDS_FAILURE.test(own);
  if (THROWS.test(own) || returnsFailure || /^(Err\(|None$|false$)/.test(own)) return true;
  if (/^(if|elif)\b/.test(own) && isField(statement, 'alternative')) return false;
  let body = statement;
  for (let parent = body.parent(); parent && isBlock(language, parent); parent = body.parent()) body = parent;
  const holder = body.parent();
  if (!holder || (/^(if|elif)\b/.test(own) && language.is(statement.parent(), 'else'))) return false;
  const last = endingOf(language, body);
  if (isFunction(language, holder))
    return partsOf(body).every((part) => !/\breturn\b/.test(part.text())) && THROWS.test(last);
  return (
    language.is(holder, 'if', 'else', 'handler', 'case', 'choice') &&
    (THROWS.test(last) || LEAVES.test(last) || YIELDS_FAILURE.test(last) || SOUNDS_LIKE_FAILURE.test(last))
  );
}
