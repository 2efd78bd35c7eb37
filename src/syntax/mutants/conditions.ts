import type { Language, Node } from '../parse.ts';
import { isField, isWritten, kindOf, partsOf, type Source } from './source.ts';

/** An expression that chooses what runs. */
export interface Condition {
  node: Node;
  /** The `if`, loop or conditional expression that it belongs to. */
  holder: Node;
}

const CHOOSES =
  /^(if_(statement|expression)|elif_clause|while_(statement|expression)|do_statement|(ternary|conditional)_expression|match_pattern)$/;
const PARENTHESES = /^(parenthesized_expression|condition_clause)$/;
/** These declare a name, so they are more than true or false. */
const BINDS = /^(let_condition|let_chain|declaration)$/;
const CONSTANT = /^(true|false|True|False|\d+)$/;

function conditionOf(holder: Node, language: Language): Node | null | undefined {
  const kind = kindOf(holder);
  if (language === 'python' && kind === 'conditional_expression') return partsOf(holder)[1];
  if (language === 'python' && /^(if_clause|assert_statement)$/.test(kind)) return partsOf(holder)[0];
  const written = CHOOSES.test(kind) ? holder.field('condition') : null;
  return written && PARENTHESES.test(kindOf(written)) ? partsOf(written).at(-1) : written;
}

/** The conditions that the patch wrote whole. */
export const writtenConditions = (source: Source, nodes: Node[]): Condition[] =>
  nodes.flatMap((holder) => {
    const node = conditionOf(holder, source.language);
    const isMutable = node && !BINDS.test(kindOf(node)) && !CONSTANT.test(node.text());
    return isMutable && isWritten(source, node) ? [{ node, holder }] : [];
  });

/** Whether only the truth of an expression matters. Elsewhere, `a || b` may be a default value. */
export function isTested(node: Node, language: Language): boolean {
  if (language !== 'javascript' && language !== 'python') return true;
  const outward = [node, ...node.ancestors()];
  const passesTruthOn = (outer: Node): boolean =>
    /^(parenthesized_expression|not_operator|boolean_operator)$/.test(kindOf(outer)) ||
    /^(&&|\|\||!)$/.test(kindOf(outer.field('operator')));
  const top = outward.findIndex((outer) => !passesTruthOn(outer));
  const [whole, holder] = [outward[top - 1], outward[top]];
  if (!whole || !holder) return false;
  const testsSomething = /[<>]|[=!]=|\bnot\b|\bin\b|^!|(starts|ends)_?with|includes|\.test\(/i.test(
    whole.text(),
  );
  return isField(whole, 'condition') || conditionOf(holder, language)?.id() === whole.id() || testsSomething;
}

/** `true` or `false`. A compiler may refuse an unused name, so there the old code stays, where it never runs. */
export function constantFor(node: Node, value: boolean, language: Language): string {
  if (language === 'python') return value ? 'True' : 'False';
  if (language === 'javascript') return String(value);
  const word = language === 'c' ? Number(value) : value;
  const text = `${word} ${value ? '||' : '&&'} (${node.text()})`;
  return /^(&&|\|\|)$/.test(kindOf(node.parent()?.field('operator'))) ? `(${text})` : text;
}
