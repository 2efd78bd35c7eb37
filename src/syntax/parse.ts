import c from '@ast-grep/lang-c';
import cpp from '@ast-grep/lang-cpp';
import go from '@ast-grep/lang-go';
import java from '@ast-grep/lang-java';
import python from '@ast-grep/lang-python';
import rust from '@ast-grep/lang-rust';
import { parse, registerDynamicLanguage, type SgNode } from '@ast-grep/napi';
import { grammarOf } from './grammars.ts';

export { type Language, languageOf } from './grammars.ts';
export type Node = SgNode;

export const MAX_PARSED_CHARACTERS = 2 ** 20;

registerDynamicLanguage({ c, cpp, go, java, python, rust });

// Python's scanner keeps each open indent in a buffer of fixed size, and aborts the process once that is full.
// Python itself refuses more than 100 levels.
const MAX_PYTHON_INDENTS = 200;

const countIndents = (text: string): number => new Set(text.match(/(?<![^\n\r\f])(?:[ \t]|\\\r?\n)+/g)).size;

/** The root of a file's syntax tree. None for another language, or past the limits of size and depth. */
export function parseFile(path: string, text: string): Node | undefined {
  const grammar = grammarOf(path);
  if (!grammar || text.length > MAX_PARSED_CHARACTERS) return undefined;
  if (grammar === 'python' && countIndents(text) > MAX_PYTHON_INDENTS) return undefined;
  // The grammars take a NUL for the end of a comment, a string or the file.
  return parse(grammar, text.replaceAll('\0', ' ')).root();
}
