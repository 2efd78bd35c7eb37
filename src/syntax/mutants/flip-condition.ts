import { logicOf, writtenConditions } from './conditions.ts';
import { mutation, type Operator, quoted } from './operator.ts';

/** Negates each condition. */
export const flipCondition: Operator = (source, nodes) =>
  writtenConditions(source, nodes).map(({ node }) =>
    mutation(
      node,
      `${logicOf(source.language).not}(${node.text()})`,
      `with the opposite of ${quoted(node.text())}`,
    ),
  );
