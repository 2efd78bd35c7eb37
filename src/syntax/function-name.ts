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

/** Such as `app.get /users`. Routes share no variables and no checks, so each is a function of its own. */
function routeName(list: Node | null): string | undefined {
  if (list?.kind() !== 'arguments') return undefined;
  const route = /^["'`](\/.{0,100})["'`]$/.exec(list.child(1)?.text() ?? '')?.[1];
  const callee = route && list.parent()?.field('function')?.text().slice(-100);
  const method = callee && /[\w$]*\.(get|post|put|patch|delete|del|all|use)$/.exec(callee)?.[0];
  return method && `${method} ${route}`;
}

/** What a reader would call the function. None for most callbacks, which count as part of the function around them. */
export function functionName(node: Node): string | undefined {
  const own = node.field('name')?.text() ?? declaredName(node);
  if (own) return own;
  const parent = node.parent();
  const field = NAMED_BY_PARENT[String(parent?.kind())];
  return field ? parent?.field(field)?.text().replace('.prototype.', '.') : routeName(parent);
}
