import type { Node } from '../../languages/common/nodes.ts';
import { nameGivenBy } from '../function-name.ts';
import { type Mutation, mutation, type Operator, quoted } from './operator.ts';
import { isWritten, type ParsedSource } from './source.ts';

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
      const whole = mutation(
        node,
        shifted,
        `whose pattern repeats at most ${shifted} times in place of ${most}`,
      );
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
