import { extname } from 'node:path';
import type { Node } from './parse.ts';

/** The kinds of node that play each role, in all the grammars together. */
const KINDS = {
  function: `function_declaration generator_function_declaration function_expression arrow_function
    method_definition function_definition method_declaration constructor_declaration function_item`,
  call: 'call_expression new_expression call method_invocation object_creation_expression macro_invocation',
  index: 'subscript_expression subscript index_expression slice_expression array_access',
  statement: `expression_statement return_statement lexical_declaration variable_declaration declaration
    short_var_declaration assignment_statement let_declaration local_variable_declaration
    throw_statement raise_statement`,
  branch: 'if_statement elif_clause if_expression while_statement while_expression ternary_expression',
  assertion: 'assert_statement',
  pattern: 'regex',
  handler: 'catch_clause except_clause',
  comment: 'comment line_comment block_comment',
  attribute: 'attribute_item',
};

export type Role = keyof typeof KINDS;

const ROLES = new Map(
  Object.entries(KINDS).flatMap(([role, kinds]) => kinds.split(/\s+/).map((kind) => [kind, role as Role])),
);

const kindsByExtension = new Map<string, string[]>();

/** ast-grep refuses a kind that the grammar lacks, and has no list of those that it has. */
export function isKnown(root: Node, kind: string): boolean {
  try {
    root.matches({ rule: { kind } });
    return true;
  } catch {
    return false;
  }
}

/** Every node that has a role, outer ones first. One native search, as a walk from here is ten times slower. */
export function nodesByRole(path: string, root: Node): [Role, Node][] {
  const kinds =
    kindsByExtension.get(extname(path)) ?? [...ROLES.keys()].filter((kind) => isKnown(root, kind));
  kindsByExtension.set(extname(path), kinds);
  return root
    .findAll({ rule: { any: kinds.map((kind) => ({ kind })) } })
    .map((node) => [ROLES.get(String(node.kind())) as Role, node]);
}
