import type { DangerousAssignment, DangerousCall } from './dangers.ts';
import type { NodeRole } from './node-kinds.ts';
import type { Node } from './nodes.ts';

/**
 * What `src/syntax/` needs of a language, for leads and mutants. It holds no native code.
 * A pattern for "tokens" is matched against tokens with spaces between them, such as `a . b ( "c" )`.
 */
export interface Syntax {
  /** `from` is the package of one that ast-grep does not have built in. It is loaded only to parse. */
  grammars: { name: string; extensions: string; from?: string }[];
  /** Added to `USUAL_KINDS`. */
  kinds: Partial<Record<NodeRole, string>>;
  /** Its tokens, in the words that the rules know, as in `{ next: 'continue', die: 'exit', '.': '+' }`. */
  synonyms?: Record<string, string>;
  /** Its top level runs, `a || b` may give a value, and no compiler refuses a name that is unused. */
  isInterpreted?: true;
  /** A call may be written as `name argument`. */
  hasOptionalParentheses?: true;
  /** They leave errors in the tree of a sound file. */
  hasMacros?: true;
  /** Text that would abort its parser. */
  isTooDeep?(text: string): boolean;
  /** For a function with no `name` field. */
  functionName?(node: Node): string | undefined;
  /** The last node of what starts at a statement or an attribute and is not read for leads, such as a test. */
  lastUnread?(node: Node): Node | null;
  /** A string literal as a sum of its text and its values, if it has any. See `asSum`. */
  spellOut?(prefix: string, quote: string, body: string): string | undefined;
  files?: FileSigns;
  review: ReviewRules;
  mutation: MutationRules;
}

export interface FileSigns {
  /** The `#!` line of a script with no extension. */
  shebang?: RegExp;
  /** What ends a line besides LF and CRLF, if more does than a lone CR. */
  lineEnds?: RegExp;
  /** What makes a line run otherwise than it reads. */
  disguises?: [sign: RegExp, what: string][];
  /** These match paths. Below `sourceRoot`, folders are packages, whose names say nothing. */
  sourceRoot?: RegExp;
  installed?: RegExp;
  tests?: RegExp;
  generated?: RegExp;
  typesOnly?: RegExp;
}

export interface ReviewRules {
  dangerousCalls: DangerousCall[];
  dangerousAssignments?: DangerousAssignment[];
  /** The callees that run SQL, and those of them that take it as their second argument. */
  queryCall?: RegExp;
  queryComesSecond?: RegExp;
  /** Tokens of a call that fills in a format, and of a value that is safe in any text. */
  formatCall?: RegExp;
  harmlessValue?: RegExp;
  /** The functions that flaws are commonly found at, with spaces between them. */
  sinks: string;
  /** How a line asks whether a test runner, a fuzzer or a sanitizer is there. */
  testAware: RegExp[];
  /** Text by which a branch turns a request away, besides an error. */
  refusal?: RegExp;
  errors?: ErrorSigns;
}

/** How errors are swallowed, in tokens. */
export interface ErrorSigns {
  /** The head of a handler for any error, with a `{` after it. */
  catchesAll?: RegExp;
  discardingCall?: RegExp;
  discardingStatement?: RegExp;
  /** Each captures a call: one whose result is thrown away, and one whose error is kept. */
  droppedResult?: RegExp;
  keptError?: RegExp;
  checkedResult?: RegExp;
  /** Is given code as it is written. `head` is the first line of the function. */
  isSilentBranch?(
    branch: Record<'whole' | 'condition' | 'consequence' | 'head', string>,
    asTokens: (code: string) => string,
  ): boolean;
}

export interface MutationRules {
  /** Where they are not `true`, `false` and `!`. */
  logic?: { true: string; false: string; not: string };
  /** For the kinds with no `condition` field, which of their named children it is. */
  conditionAt?: Record<string, number>;
  /** A statement that ends the process in a way that no handler catches, and needs no import. */
  trap: string;
  /** The same around an expression. */
  trapAround?: [before: string, after: string];
  /** What to insert, and how far into a statement, where braces cannot hold the trap. */
  placeTrap?(statement: Node, indent: string): [offset: number, text: string];
  /** Overrules the kinds, if it gives an answer. */
  isStatement?(node: Node): boolean | undefined;
  isInert?(node: Node): boolean;
  /** Whether a statement cleans up after an error. */
  isCleanup?(statement: Node): boolean;
}

export const asLiteral = (text: string): string => `"${text.replace(/["\\\n\r]/g, ' ')}"`;

/** `hole` captures the expression that is put into the text. */
export const asSum = (body: string, hole: RegExp): string =>
  body
    .split(hole)
    .map((part, index) => (index % 2 === 0 ? asLiteral(part) : `(${part})`))
    .join(' + ');
