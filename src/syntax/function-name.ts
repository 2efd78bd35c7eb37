import type { Node } from './parse.ts';

const NAMED_BY_PARENT: Record<string, string> = {
  variable_declarator: 'name',
  assignment_expression: 'left',
  pair: 'key',
  field_definition: 'property',
  public_field_definition: 'name',
};

/** In C, the name is inside the declarators of the pointers that the function returns. */
function declaredName(node: Node): string | undefined {
  const declarator = node.field('declarator')?.text();
  return declarator && /([\w:~]+|operator\W+?)\s*\((?!\s*\*)/.exec(declarator.slice(0, 300))?.[1];
}

/** What a reader would call the function. None for a callback, which counts as part of the function around it. */
export function functionName(node: Node): string | undefined {
  const own = node.field('name')?.text() ?? declaredName(node);
  if (own) return own;
  const parent = node.parent();
  const field = NAMED_BY_PARENT[String(parent?.kind())];
  return field && parent?.field(field)?.text().replace('.prototype.', '.');
}
