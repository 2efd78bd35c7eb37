import { kindOf, type Node } from '../../languages/common/nodes.ts';
import { nodesOfKinds } from '../../syntax/parse.ts';

/** Files in any other language are data. */
export const DISGUISED_LANGUAGES = ['javascript', 'python', 'go', 'rust', 'java', 'c'] as const;
export type DisguisedLanguage = (typeof DISGUISED_LANGUAGES)[number];

export interface Parsed {
  path: string;
  language: DisguisedLanguage;
  root: Node;
}

export const nodesOf = (file: Parsed, kinds: string): Node[] => nodesOfKinds(file, kinds.split(/\s+/));

export const isJsFunction = (node: Node | null): boolean =>
  /^(arrow_function|function_expression|generator_function|class)$/.test(kindOf(node));
