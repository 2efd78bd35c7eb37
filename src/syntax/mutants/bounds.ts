import { isComment, kindOf, type Node } from '../../languages/common/nodes.ts';
import { nameGivenBy } from '../function-name.ts';
import { type Mutation, mutation, type Operator, quoted } from './operator.ts';
import { isWritten, type ParsedSource } from './source.ts';

/** Another sign moves the bound one way. A step added to the right side moves it the other. */
const SHIFTS = new Map([
  ['<', { sign: '<=', step: -1 }],
  ['<=', { sign: '<', step: 1 }],
  ['>', { sign: '>=', step: 1 }],
  ['>=', { sign: '>', step: -1 }],
]);
/** A step of one means nothing for these. */
const NO_INTEGER = /string|char|rune|float|tuple|list/;

const mayBeInteger = (node: Node): boolean => !NO_INTEGER.test(kindOf(node)) && !/^\d*\.\d/.test(node.text());

function stepped(bound: Node, step: number): string {
  const text = bound.text();
  if (/^(0|[1-9]\d{0,14})$/.test(text)) return String(Number(text) + step);
  const bindsLoosely = /[<>&|^]/.test(kindOf(bound.field('operator')));
  return `${bindsLoosely ? `(${text})` : text} ${step > 0 ? '+' : '-'} 1`;
}

/** Moves the bound of each `<`, `<=`, `>` and `>=` by one, both ways. */
export const shiftComparison: Operator = (source, nodes) =>
  nodes.flatMap((node): Mutation[] => {
    const shift = SHIFTS.get(kindOf(node));
    if (!shift || !source.language.is(node.parent(), 'binary')) return [];
    const bound = node.nextAll().find((next) => !isComment(next));
    const old = node.parent()?.text() ?? '';
    const swapped = mutation(node, shift.sign, `with ${quoted(shift.sign)} in ${quoted(old)}`);
    if (!bound || !isWritten(source, bound) || !mayBeInteger(bound)) return [swapped];
    const moved = stepped(bound, shift.step);
    return [swapped, mutation(bound, moved, `with ${quoted(`${node.text()} ${moved}`)} in ${quoted(old)}`)];
  });

const INTEGER = /^(0x[\da-f]{1,12}|[1-9][\d_]{0,14})\s*$/i;
const LIMIT_NAME = /max|min|limit|most|least|size|len|depth|cap/i;
const REPEAT = /(?<=[\])\w.]\{\d{0,6},)[1-9]\d{0,5}(?=\})/g;
const STEPS = [1, -1];

function shiftConstant({ language }: ParsedSource, node: Node): Mutation[] {
  const holder = node.ancestors().find((outer) => !language.is(outer, 'valueList'));
  if (!holder || !language.is(holder, 'definition') || !INTEGER.test(node.text())) return [];
  const name = nameGivenBy(holder) ?? holder.child(0)?.text() ?? '';
  if (!LIMIT_NAME.test(name)) return [];
  const value = Number(node.text().replaceAll('_', ''));
  return STEPS.map((step) =>
    mutation(node, String(value + step), `with ${quoted(name)} at ${value + step} in place of ${value}`),
  );
}

const shiftRepeats = (node: Node): Mutation[] =>
  [...node.text().matchAll(REPEAT)].flatMap(({ 0: most, index }) =>
    STEPS.map((step) => {
      const shifted = String(Number(most) + step);
      const difference = `whose pattern repeats at most ${shifted} times in place of ${most}`;
      const whole = mutation(node, shifted, difference);
      return { ...whole, start: whole.start + index, end: whole.start + index + most.length };
    }),
  );

/** Moves a constant that is named as a limit, and the most repeats of a regular expression, by one. */
export const shiftLimit: Operator = (source, nodes) =>
  nodes
    .filter((node) => node.isLeaf() && isWritten(source, node))
    .flatMap((node) =>
      source.language.is(node, 'stringContent') ? shiftRepeats(node) : shiftConstant(source, node),
    );

/** Takes the `+ 1` or `- 1` off a size or an index, such as the room for a string's last byte. */
export const dropMargin: Operator = (source, nodes) =>
  nodes.flatMap((node) => {
    if (!source.language.is(node, 'binary') || !isWritten(source, node)) return [];
    const [left, sign, right] = ['left', 'operator', 'right'].map((name) => node.field(name)?.text());
    // Beside a comparison it is the same as shifting that.
    const isCompared = node
      .parent()
      ?.children()
      .some((part) => /^[<>]=?$/.test(kindOf(part)));
    return left && (sign === '+' || sign === '-') && right === '1' && !isCompared
      ? [mutation(node, left)]
      : [];
  });
