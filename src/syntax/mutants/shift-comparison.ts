import { isComment, kindOf, type Node } from '../../languages/common/nodes.ts';
import { type Mutation, mutation, type Operator, quoted } from './operator.ts';
import { isWritten } from './source.ts';

/** Another sign moves the bound one way. A step added to the right side moves it the other. */
const SHIFTS = new Map([
  ['<', { sign: '<=', step: -1 }],
  ['<=', { sign: '<', step: 1 }],
  ['>', { sign: '>=', step: 1 }],
  ['>=', { sign: '>', step: -1 }],
]);
/** A step of one means nothing for these. */
const NO_INTEGER = /string|char|rune|float|tuple|list/;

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
    if (
      !bound ||
      !isWritten(source, bound) ||
      NO_INTEGER.test(kindOf(bound)) ||
      /^\d*\.\d/.test(bound.text())
    )
      return [swapped];
    const moved = stepped(bound, shift.step);
    return [swapped, mutation(bound, moved, `with ${quoted(`${node.text()} ${moved}`)} in ${quoted(old)}`)];
  });
