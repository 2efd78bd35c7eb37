import { Composer, type CST, type Document, isScalar, Lexer, Parser, visit, type YAMLError } from 'yaml';
import { MAX_DEPTH, MAX_VALUES } from './bounds.ts';
import { MAX_LISTED, type Mistake, refusal } from './problem.ts';

export const TOO_DEEP = `This is nested more than ${MAX_DEPTH} levels deep, which is the limit.`;
export const TOO_MANY = `The file holds more than ${MAX_VALUES} values, which is the limit. Move long lists of inputs to JSON files.`;
export const QUOTE_IT = "If this is meant as text, quote it: put the whole value in 'single quotes'.";

/** The one YAML document in `text`, free of syntax errors. `needs` says what an empty file lacks. */
export function parseYaml(
  text: string,
  file: string,
  needs = 'A case needs at least `version: 1`, `id` and `source`.',
): Document.Parsed {
  const refuse = (offset: number, message: string) => refusal(file, text, [{ offset, message }]);
  if (text.includes('\0')) {
    throw refuse(text.indexOf('\0'), 'This is a NUL character. If the file is UTF-16, save it as UTF-8.');
  }

  if (/^\s*```/.test(text)) throw refuse(0, 'The file is wrapped in a Markdown fence. Remove the ``` lines.');

  // The library's search for duplicate keys is quadratic, so `readValues` does it instead.
  const composer = new Composer({ schema: 'core', uniqueKeys: false });
  const documents = [...composer.compose(boundedTokens(text, refuse), true, text.length)];
  const broken = documents.find((document) => document.errors.length > 0);
  if (broken) throw refusal(file, text, explainErrors(broken, text));

  const [document, second] = documents.filter(
    ({ contents }) => contents && !(isScalar(contents) && contents.value === null),
  );
  if (!document) throw refuse(0, `The file is empty. ${needs}`);
  if (second) {
    throw refuse(second.range[0], 'A second YAML document starts here. Give each a file of its own.');
  }
  return document;
}

/** Stops while reading, before the recursive composer can see a deep tree. */
function* boundedTokens(text: string, refuse: (offset: number, message: string) => Error) {
  const parser = new Parser();
  let words = 0;
  for (const lexeme of new Lexer().lex(text)) {
    const tokens: CST.Token[] = [...parser.next(lexeme)];
    yield* tokens;
    // The stack also holds the document and the current scalar.
    if (parser.stack.length > MAX_DEPTH + 2) throw refuse(parser.offset - 1, TOO_DEEP);
    // Beside spaces and comments, a value takes four lexemes at most: `key`, `:`, itself and `,`.
    if (/^[^\s#\p{Cc}]/u.test(lexeme)) words += 1;
    if (words > 4 * MAX_VALUES) throw refuse(parser.offset - 1, TOO_MANY);
    // All that follows a stray token is an error too, and each one costs a stack trace.
    if (tokens.some((token) => token.type === 'error')) return;
  }
  yield* parser.end();
}

function explainErrors(document: Document, text: string): Mistake[] {
  // One tab derails the lines after it, so the errors that it causes would only mislead.
  const tabs = document.errors.filter((error) => error.code === 'TAB_AS_INDENT');
  const mistakes: Mistake[] = [];
  let endOfLine = -1;
  for (const error of (tabs.length > 0 ? tabs : document.errors).toSorted((a, b) => a.pos[0] - b.pos[0])) {
    const offset = error.pos[0];
    if (offset <= endOfLine) continue;
    const newline = text.indexOf('\n', offset);
    endOfLine = newline < 0 ? text.length : newline;
    const line = text.slice(text.slice(0, offset).lastIndexOf('\n') + 1, endOfLine);
    mistakes.push(explainUnclosed(error, document, text) ?? { offset, message: explainError(error, line) });
    if (mistakes.length > MAX_LISTED) break;
  }
  return mistakes;
}

/** The parser notices an open quote or bracket lines later. The author needs to see where it opens. */
function explainUnclosed({ message, pos }: YAMLError, document: Document, text: string): Mistake | undefined {
  const isQuote = /missing closing.*quote/i.test(message);
  if (!isQuote && !/^flow .* end with a/i.test(message)) return undefined;
  let offset = pos[0];
  visit(document, {
    Node(_key, { range }) {
      const surrounds = range && range[0] < pos[0] && pos[0] <= range[2];
      if (surrounds && (isQuote ? `"'` : '[{').includes(text.charAt(range[0]))) offset = range[0];
    },
  });
  if (isQuote) return { offset, message: 'This quote is never closed. Add the closing quote.' };
  return { offset, message: `This bracket is never closed. Add the closing bracket. ${QUOTE_IT}` };
}

function explainError({ code, message }: YAMLError, line: string): string {
  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(line)) {
    return 'This line is indented with a tab, which YAML forbids. Indent with spaces.';
  }
  if (line.includes('\u00a0')) return 'This line holds a no-break space. Replace it with a plain space.';
  if (/at node end/.test(message)) {
    return `The value starts with a quote or a bracket, so YAML ends it where that closes. ${QUOTE_IT}`;
  }
  if (code === 'BLOCK_AS_IMPLICIT_KEY') {
    return `A value here holds \`: \`, or the next line is indented too far. ${QUOTE_IT}`;
  }
  if (code === 'MULTILINE_IMPLICIT_KEY' || /^implicit map keys/i.test(message)) {
    return 'This is not of the form `key: value`. Check the indentation, the colon and the space after it.';
  }
  if (code === 'BAD_INDENT' || /indicator|block sequence/i.test(message)) {
    return `This does not line up with the entries around it. Check the indentation. ${QUOTE_IT}`;
  }
  if (code === 'BAD_DQ_ESCAPE') {
    return "Between double quotes, a backslash starts an escape. Double it, or use 'single quotes'.";
  }
  return `This is not valid YAML. Check the indentation. ${QUOTE_IT}`;
}
