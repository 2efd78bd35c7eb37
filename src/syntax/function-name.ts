import type { Node } from '../languages/common/nodes.ts';
import type { ParsedLanguage } from './grammars.ts';

/** The name that a definition or an assignment gives to its value. */
export const nameGivenBy = (holder: Node): string | undefined =>
  ['name', 'left', 'key', 'declarator', 'property']
    .map((field) => holder.field(field))
    .find(Boolean)
    ?.text();

/** What a reader would call the function. None for most callbacks, which count as part of the function around them. */
export function functionName(language: ParsedLanguage, node: Node): string | undefined {
  const [own, holder] = [node.field('name')?.text() ?? language.functionName?.(node), node.parent()];
  return own || (holder && language.is(holder, 'namesValue') ? nameGivenBy(holder) : undefined);
}
