// Apart from the parsers, so that asking about a file loads no native code.
import { extname } from 'node:path';
import { memoize } from 'es-toolkit/function';
import { type NodeRole, USUAL_KINDS } from '../languages/common/node-kinds.ts';
import { kindOf, type Node } from '../languages/common/nodes.ts';
import type { Syntax } from '../languages/common/syntax.ts';
import { LANGUAGES } from '../languages/index.ts';

export interface ParsedLanguage extends Syntax {
  name: string;
  kindsOf(role: NodeRole): string[];
  /** Whether a node plays any of these roles. */
  is(node: Node | null | undefined, ...roles: NodeRole[]): boolean;
}

function parsedLanguage(name: string, syntax: Syntax): ParsedLanguage {
  const kindsOf = (role: NodeRole): string[] =>
    `${USUAL_KINDS[role]} ${syntax.kinds[role] ?? ''}`.match(/\S+/g) ?? [];
  const patternOf = memoize(
    (role: NodeRole) => new RegExp(`^(${kindsOf(role).join('|').replaceAll('*', '\\w*')})$`),
  );
  const is: ParsedLanguage['is'] = (node, ...roles) => {
    const kind = kindOf(node);
    return kind !== '' && roles.some((role) => patternOf(role).test(kind));
  };
  return { ...syntax, name, kindsOf, is };
}

export const PARSED_LANGUAGES = LANGUAGES.flatMap(({ name, syntax }) =>
  syntax ? [parsedLanguage(name, syntax)] : [],
);

const BY_EXTENSION = new Map(
  PARSED_LANGUAGES.flatMap((language) =>
    language.grammars.flatMap(({ name, extensions }) =>
      extensions.split(' ').map((extension) => [`.${extension}`, { language, grammar: name }]),
    ),
  ),
);

export const grammarOf = (path: string): string | undefined => BY_EXTENSION.get(extname(path))?.grammar;

/** TypeScript counts as JavaScript, and C++ as C. */
export const parsedLanguageOf = (path: string): ParsedLanguage | undefined =>
  BY_EXTENSION.get(extname(path))?.language;
