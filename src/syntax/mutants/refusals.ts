import { functionName } from '../function-name.ts';
import type { Node } from '../parse.ts';
import { isField, isFunction, kindOf, partsOf } from './source.ts';

const BLOCK = /^(block|statement_(block|list)|compound_statement|else_clause)$/;
/** Its body is one branch among others. */
const BRANCHING =
  /^(if_(statement|expression)|(else|elif|catch|except|case)_clause|match_arm|let_declaration|switch_(case|default|rule)|case_statement|(expression|default|type)_case)$/;
const THROWS = /^(throw|raise|goto)\b|^([\w:.]+[.:])?(_?[eE]xit|abort|panic|bail|unreachable|Fatal\w*)!?\(/;
const LEAVES = /^(return|break|continue)\b/;
const YIELDS_FAILURE =
  /^(return\s+)?(\(?(false|False|null|NULL|nullptr|nil|None|undefined|-\w+)\)?;?$|Err\(|.*\b(err|errors|Errorf|\w*Error)\b)/;
const SOUNDS_LIKE_FAILURE = /\b(E[A-Z]{3,}|[45]\d\d)\b|err|fail|reject|refus|den(y|ied)|forbid|invalid|warn/i;
const ERROR_CLASS = /^[^{:]*(\bextends |\()[\w.]*(Error|Exception)\b/;
const LONGEST_READ = 200;

const startOf = (node: Node): string => node.text().slice(0, LONGEST_READ);

function lastStatement(body: Node): Node {
  let last = body;
  for (let inner = partsOf(last).at(-1); inner && BLOCK.test(kindOf(last)); inner = partsOf(last).at(-1))
    last = inner;
  return last;
}

/** Whether a branch ends by throwing, or by giving what stands for a failure. */
export function fails(body: Node): boolean {
  const text = startOf(lastStatement(body));
  return (
    THROWS.test(text) ||
    /^return;?$/.test(text) ||
    (LEAVES.test(text) && YIELDS_FAILURE.test(text)) ||
    text.startsWith('Err(')
  );
}

/** C cleans up after an error in the code that a `goto` leads to. */
const followsLabel = (statement: Node): boolean =>
  [statement.parent(), ...statement.prevAll()].some(
    (other) => kindOf(other) === 'labeled_statement' && kindOf(other?.parent()) === 'compound_statement',
  );

/** Whether a statement is in an error's class, or in a function that its file calls only to throw the result. */
function makesTheError(statement: Node): boolean {
  const around = statement.ancestors();
  const isErrorClass = (node: Node): boolean =>
    /^class(_declaration|_definition)?$/.test(kindOf(node)) && ERROR_CLASS.test(startOf(node));
  if (around.some(isErrorClass)) return true;
  const [maker, root] = [around.find(isFunction), around.at(-1)];
  const name = maker && functionName(maker);
  if (!root || !name || !/^\w+$/.test(name)) return false;
  const calls = root
    .findAll({ rule: { kind: 'identifier', regex: `^${name}$` } })
    .filter((use) => /call|invocation/.test(kindOf(use.parent())));
  const isThrown = (call: Node): boolean =>
    call.ancestors().some((node) => /^(throw|raise)_statement$/.test(kindOf(node)));
  return calls.length > 0 && calls.every(isThrown);
}

/**
 * Whether a statement is there only to turn an input away, so that valid use has no way to it.
 * Any branch that leaves early counts: no rule can tell `return notFound()` from a result.
 */
export function onlyRefuses(statement: Node): boolean {
  const own = startOf(statement);
  if (followsLabel(statement) || makesTheError(statement)) return true;
  if (
    THROWS.test(own) ||
    (own.startsWith('return') && YIELDS_FAILURE.test(own)) ||
    /^(Err\(|None$|false$)/.test(own)
  )
    return true;
  if (/^(if|elif)\b/.test(own) && isField(statement, 'alternative')) return false;
  let body = statement;
  for (let parent = body.parent(); parent && BLOCK.test(kindOf(parent)); parent = body.parent())
    body = parent;
  const holder = body.parent();
  if (!holder || (/^(if|elif)\b/.test(own) && kindOf(statement.parent()) === 'else_clause')) return false;
  const last = startOf(lastStatement(body));
  if (isFunction(holder))
    return partsOf(body).every((part) => !/\breturn\b/.test(part.text())) && THROWS.test(last);
  return (
    BRANCHING.test(kindOf(holder)) &&
    (THROWS.test(last) || LEAVES.test(last) || YIELDS_FAILURE.test(last) || SOUNDS_LIKE_FAILURE.test(last))
  );
}
