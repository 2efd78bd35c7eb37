import { extname } from 'node:path';
import c from '@ast-grep/lang-c';
import cpp from '@ast-grep/lang-cpp';
import go from '@ast-grep/lang-go';
import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import rust from '@ast-grep/lang-rust';
import { Lang, parse, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';

export type Node = SgNode;
export type Language = 'javascript' | 'python' | 'go' | 'rust' | 'java' | 'c';

export const MAX_PARSED_CHARACTERS = 2 ** 20;

const GRAMMARS: [Language, grammar: string, extensions: string][] = [
  ['javascript', Lang.JavaScript, 'js cjs mjs jsx'],
  ['javascript', Lang.TypeScript, 'ts cts mts'],
  ['javascript', Lang.Tsx, 'tsx'],
  ['python', 'python', 'py'],
  ['go', 'go', 'go'],
  ['rust', 'rust', 'rs'],
  ['java', 'java', 'java'],
  ['c', 'c', 'c'],
  ['c', 'cpp', 'h cc cpp cxx hh hpp'],
];

registerDynamicLanguage({ c, cpp, go, java, python, rust });

const grammarOf = (path: string) =>
  GRAMMARS.find(([, , extensions]) => extensions.split(' ').includes(extname(path).slice(1)));

/** TypeScript counts as JavaScript, and C++ as C. */
export const languageOf = (path: string): Language | undefined => grammarOf(path)?.[0];

// Python's scanner keeps each open indent in a buffer of fixed size, and aborts the process once that is full.
// Python itself refuses more than 100 levels.
const MAX_PYTHON_INDENTS = 200;

const countIndents = (text: string): number => new Set(text.match(/(?<![^\n\r\f])(?:[ \t]|\\\r?\n)+/g)).size;

/** The root of a file's syntax tree. None for another language, or past the limits of size and depth. */
export function parseFile(path: string, text: string): Node | undefined {
  const grammar = grammarOf(path)?.[1];
  if (!grammar || text.length > MAX_PARSED_CHARACTERS) return undefined;
  if (grammar === 'python' && countIndents(text) > MAX_PYTHON_INDENTS) return undefined;
  return parse(grammar, text).root();
}
