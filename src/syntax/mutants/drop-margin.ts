import { kindOf } from '../../languages/common/nodes.ts';
import { mutation, type Operator } from './operator.ts';
import { isWritten } from './source.ts';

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
