import { isField, kindOf, type Node, partsOf } from '../../languages/common/nodes.ts';
import { bodyOf } from '../checks.ts';
import type { ParsedLanguage } from '../grammars.ts';
import { mutation, type Operator, quoted } from './operator.ts';
import { fails } from './refusals.ts';
import { isWritten, type ParsedSource } from './source.ts';

/** An expression that chooses what runs. */
interface Condition {
  node: Node;
  /** The `if`, loop or conditional expression that it belongs to. */
  holder: Node;
}

const CONSTANT = /^([Tt]rue|[Ff]alse|\d+)$/;

const logicOf = ({ mutation }: ParsedLanguage) =>
  mutation.logic ?? { true: 'true', false: 'false', not: '!' };

function conditionOf(holder: Node, { is, mutation }: ParsedLanguage): Node | null | undefined {
  const position = mutation.conditionAt?.[kindOf(holder)];
  if (position !== undefined) return partsOf(holder)[position];
  const written = is(holder, 'if', 'loop', 'ternary', 'filter') ? holder.field('condition') : null;
  return is(written, 'parentheses') ? partsOf(written).at(-1) : written;
}

/** The conditions that the patch wrote whole. */
const writtenConditions = (source: ParsedSource, nodes: Node[]): Condition[] =>
  nodes.flatMap((holder) => {
    const node = conditionOf(holder, source.language);
    const isMutable = node && !source.language.is(node, 'binding') && !CONSTANT.test(node.text());
    return isMutable && isWritten(source, node) ? [{ node, holder }] : [];
  });

/** Whether only the truth of an expression matters. Elsewhere, `a || b` may be a default value. */
function isTested(node: Node, language: ParsedLanguage): boolean {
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
function constantFor(node: Node, value: boolean, language: ParsedLanguage): string {
  const word = logicOf(language)[`${value}`];
  if (language.isInterpreted) return word;
  const text = `${word} ${value ? '||' : '&&'} (${node.text()})`;
  return /^(&&|\|\|)$/.test(kindOf(node.parent()?.field('operator'))) ? `(${text})` : text;
}

/** The values at which the code acts as if the condition had never been written. */
function idleValues(source: ParsedSource, holder: Node): boolean[] {
  const { language } = source;
  if (language.is(holder, 'loop')) return [false];
  if (language.is(holder, 'filter')) return [true];
  const [body, otherwise] = [bodyOf(language, holder), holder.field('alternative')];
  if (!body) return [false, true];
  if (fails(language, body)) return [false];
  const wrapsOldCode = !isWritten(source, body);
  if (wrapsOldCode || (otherwise && fails(language, otherwise))) return [true];
  // An early result may be the valid one, with the refusal after it.
  return otherwise || /\breturn\b/.test(body.text()) ? [false, true] : [false];
}

/** Makes each condition a constant. */
export const dropCondition: Operator = (source, nodes) =>
  writtenConditions(source, nodes).flatMap(({ node, holder }) =>
    idleValues(source, holder).map((idle) => {
      const value = idle !== source.language.is(holder, 'inverted');
      const difference = `that takes ${quoted(node.text())} as always ${value}`;
      return mutation(node, constantFor(node, value, source.language), difference);
    }),
  );

/** For each connective, the operand that changes nothing. */
const NEUTRAL = new Map([
  ['&&', true],
  ['and', true],
  ['||', false],
  ['or', false],
]);

const neutralOf = (node: Node): boolean | undefined => NEUTRAL.get(kindOf(node.field('operator')));

/** Takes each part out of an `&&` or an `||`. */
export const dropOperand: Operator = (source, nodes) =>
  nodes.flatMap((node) => {
    const neutral = neutralOf(node);
    if (neutral === undefined || !isTested(node, source.language)) return [];
    return [node.field('left'), node.field('right')].flatMap((operand) => {
      // A longer chain is a nest of pairs, whose parts are each taken out alone.
      if (!operand || neutralOf(operand) === neutral || !isWritten(source, operand)) return [];
      const constant = constantFor(operand, neutral, source.language);
      return [mutation(operand, constant, `without ${quoted(operand.text())}`)];
    });
  });

/** Negates each condition. */
export const flipCondition: Operator = (source, nodes) =>
  writtenConditions(source, nodes).map(({ node }) => {
    const negated = `${logicOf(source.language).not}(${node.text()})`;
    return mutation(node, negated, `with the opposite of ${quoted(node.text())}`);
  });
