import type { Node } from '../parse.ts';
import { isField, kindOf, nodesOn, type Source } from './source.ts';

const KEEPS_A_VALUE =
  /^(variable_declarator|assignment(_expression)?|pair|(public_)?field_definition|export_statement)$/;

/**
 * The one-expression bodies of functions that are kept under a name. The statement that makes such a function
 * runs on load, which says nothing of its body. A callback goes by the statement that passes it.
 */
export const expressionBodies = ({ root, written }: Source): Node[] =>
  nodesOn(root, written).filter(
    (node) =>
      /^(arrow_function|lambda)$/.test(kindOf(node.parent())) &&
      isField(node, 'body') &&
      kindOf(node) !== 'statement_block' &&
      KEEPS_A_VALUE.test(kindOf(node.parent()?.parent())),
  );
