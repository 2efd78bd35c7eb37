import { isField, kindOf, type Node, partsOf } from '../../languages/common/nodes.ts';
import type { ParsedLanguage } from '../grammars.ts';
import { isWritten, type ParsedSource } from './source.ts';

/** An expression that chooses what runs. */
export interface Condition {
  node: Node;
  /** The `if`, loop or conditional expression that it belongs to. */
  holder: Node;
}

const CONSTANT = /^([Tt]rue|[Ff]alse|\d+)$/;

export const logicOf = ({ mutation }: ParsedLanguage) =>
  mutation.logic ?? { true: 'true', false: 'false', not: '!' };

function conditionOf(holder: Node, { is, mutation }: ParsedLanguage): Node | null | undefined {
  const position = mutation.conditionAt?.[kindOf(holder)];
  if (position !== undefined) return partsOf(holder)[position];
  const written = is(holder, 'if', 'loop', 'ternary', 'filter') ? holder.field('condition') : null;
  return is(written, 'parentheses') ? partsOf(written).at(-1) : written;
}

/** The conditions that the patch wrote whole. */
export const writtenConditions = (source: ParsedSource, nodes: Node[]): Condition[] =>
  nodes.flatMap((holder) => {
    const node = conditionOf(holder, source.language);
    const isMutable = node && !source.language.is(node, 'binding') && !CONSTANT.test(node.text());
    return isMutable && isWritten(source, node) ? [{ node, holder }] : [];
  });

/** Whether only the truth of an expression matters. Elsewhere, `a || b` may be a default value. */
export function isTested(node: Node, language: ParsedLanguage): boolean {
  if (!language.isInterpreted) return true;
  const outward = [node, ...node.ancestors()];
  const passesTruthOn = (outer: Node): boolean =>
    language.is(outer, 'parentheses', 'negation') ||
    /^(&&|\|\||!|and|or|not)$/.test(kindOf(outer.field('operator')));
  const top = outward.findIndex((outer) => !passesTruthOn(outer));
  const [whole, holder] = [outward[top - 1], outward[top]];
  if (!whole || !holder) return false;
  const testsSomething = /[<>]|[=!]=|\bnot\b|\bin\b|^!|(starts|ends)_?with|includes|\.test\(/i.test(
    whole.text(),
  );
  return isField(whole, 'condition') || conditionOf(holder, language)?.id() === whole.id() || testsSomething;
}

/** `true` or `false`. A compiler may refuse an unused name, so there the old code stays, where it never runs. */
export function constantFor(node: Node, value: boolean, language: ParsedLanguage): string {
  const word = logicOf(language)[`${value}`];
  if (language.isInterpreted) return word;
  const text = `${word} ${value ? '||' : '&&'} (${node.text()})`;
  return /^(&&|\|\|)$/.test(kindOf(node.parent()?.field('operator'))) ? `(${text})` : text;
}
