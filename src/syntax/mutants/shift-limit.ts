import type { Node } from '../parse.ts';
import { type Mutation, mutation, type Operator, quoted } from './operator.ts';
import { isWritten, kindOf } from './source.ts';

const INTEGER = /^(0x[\da-f]{1,12}|[1-9][\d_]{0,14})\s*$/i;
const DEFINITION =
  /^(variable_declarator|init_declarator|assignment|(const|var)_spec|(const|static)_item|preproc_def|(public_)?field_definition)$/;
const LIMIT_NAME = /max|min|limit|most|least|size|len|depth|cap/i;
const PATTERN = /^(regex_pattern|string_(content|fragment)|(raw|interpreted)_string_literal_content)$/;
const REPEAT = /(?<=[\])\w.]\{\d{0,6},)[1-9]\d{0,5}(?=\})/g;
const STEPS = [1, -1];

function shiftConstant(node: Node): Mutation[] {
  const holder = node.ancestors().find((outer) => kindOf(outer) !== 'expression_list');
  if (!holder || !DEFINITION.test(kindOf(holder)) || !INTEGER.test(node.text())) return [];
  const name =
    (
      holder.field('name') ??
      holder.field('left') ??
      holder.field('declarator') ??
      holder.field('property')
    )?.text() ?? '';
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
    .flatMap((node) => (PATTERN.test(kindOf(node)) ? shiftRepeats(node) : shiftConstant(node)));
