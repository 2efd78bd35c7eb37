import { extname } from 'node:path';
import { isKnown } from '../../syntax/kinds.ts';
import type { Language, Node } from '../../syntax/parse.ts';

export interface Parsed {
  path: string;
  language: Language;
  root: Node;
}

const known = new Map<string, boolean>();

/** The nodes of these kinds, outer ones first. Kinds that the file's grammar lacks are passed over. */
export function nodesOf({ path, root }: Parsed, kinds: string): Node[] {
  const any = kinds.split(/\s+/).flatMap((kind) => {
    const key = `${extname(path)} ${kind}`;
    if (!known.has(key)) known.set(key, kind !== '' && isKnown(root, kind));
    return known.get(key) ? [{ kind }] : [];
  });
  return any.length > 0 ? root.findAll({ rule: { any } }) : [];
}

export const kindOf = (node: Node | null | undefined): string => String(node?.kind() ?? '');

export const isJsFunction = (node: Node | null): boolean =>
  /^(arrow_function|function_expression|generator_function|class)$/.test(kindOf(node));
