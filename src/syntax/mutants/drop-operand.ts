import { kindOf, type Node } from '../../languages/common/nodes.ts';
import { constantFor, isTested } from './conditions.ts';
import { mutation, type Operator, quoted } from './operator.ts';
import { isWritten } from './source.ts';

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
    return [node.field('left'), node.field('right')].flatMap((operand) =>
      // A longer chain is a nest of pairs, whose parts are each taken out alone.
      operand && neutralOf(operand) !== neutral && isWritten(source, operand)
        ? [
            mutation(
              operand,
              constantFor(operand, neutral, source.language),
              `without ${quoted(operand.text())}`,
            ),
          ]
        : [],
    );
  });
