// Marks are calls that are written around expressions, on the lines that those have. They are plain ES5, for old tools.
import { createHash } from 'node:crypto';
import { extname } from 'node:path';
import { parse } from '@ast-grep/napi';
import { isComment, type Node } from '../../common/nodes.ts';
import { literal } from '../../common/regression.ts';
import { syntax } from '../syntax.ts';
import { HOOK_NAME, type MarkDetails } from './hook/contract.ts';

const MOST_CHARACTERS = 2 ** 22;

export const FUNCTION_LITERALS = ['function_expression', 'arrow_function'];

interface Insertion {
  start: number;
  end: number;
  before: string;
  after: string;
}

export const lineOf = (node: Node): number => node.range().start.line + 1;

/** A file of the tree, and the marks that it is to get. */
export class MarkedFile {
  readonly path: string;
  readonly text: string;
  readonly root: Node;
  readonly isTyped: boolean;
  /** The function that marks call. Scripts share one scope, so each file has a name of its own. */
  readonly marker: string;
  readonly #insertions: Insertion[] = [];

  /** None for a file that is too large, or is in no grammar of ours. */
  static open(path: string, text: string): MarkedFile | undefined {
    const grammar = syntax.grammars.find(({ extensions }) =>
      extensions.split(' ').includes(extname(path).slice(1)),
    );
    if (!grammar || text.length > MOST_CHARACTERS || syntax.files?.typesOnly?.test(path)) return undefined;
    return new MarkedFile(path, text, parse(grammar.name, text.replaceAll('\0', ' ')).root());
  }

  private constructor(path: string, text: string, root: Node) {
    this.path = path;
    this.text = text;
    this.root = root;
    this.isTyped = /\.[cm]?tsx?$/.test(path);
    this.marker = `patchassay_${createHash('sha256').update(path).digest('hex').slice(0, 8)}`;
  }

  /** In the order of the text, outer ones first. */
  find(kinds: string[], within = this.root): Node[] {
    return within.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
  }

  /** A mark around `code`. `detail` is code too. */
  call(code: string, kind: keyof MarkDetails, detail: string | number): string {
    return `${this.marker}(${code}, '${kind}', ${detail})`;
  }

  mark(node: Node, kind: keyof MarkDetails, detail: string | number): void {
    this.surround(node, ` ${this.marker}(`, `, '${kind}', ${detail})`);
  }

  /** Of two around the same text, the first is the outer one. */
  surround(node: Node, before: string, after: string): void {
    const { start, end } = node.range();
    this.#insertions.push({ start: start.index, end: end.index, before, after });
  }

  insert(at: number, code: string): void {
    this.#insertions.push({ start: at, end: Number.POSITIVE_INFINITY, before: code, after: '' });
  }

  /** Marks hide types, which a runner may check. The comment that stops it needs a line, the only one that moves others. */
  stopTypeChecks(): void {
    const first = this.root.children().find((node) => !isComment(node) && node.kind() !== 'hash_bang_line');
    if (!first || this.#insertions.length === 0) return;
    const start = first.range().start.index;
    this.#insertions.unshift({ start, end: Number.POSITIVE_INFINITY, before: '// @ts-nocheck\n', after: '' });
  }

  /** The text with its marks, if it has any. */
  rewritten(): string | undefined {
    if (this.#insertions.length === 0) return undefined;
    const outerFirst = this.#insertions.toSorted(
      (one, other) => one.start - other.start || other.end - one.end || 0,
    );
    const pieces = [
      ...outerFirst.toReversed().flatMap(({ end, after }) => (after ? [{ at: end, code: after }] : [])),
      ...outerFirst.map(({ start, before }) => ({ at: start, code: before })),
    ].sort((one, other) => one.at - other.at);
    const parts = pieces.map(({ at, code }, index) => this.text.slice(pieces[index - 1]?.at ?? 0, at) + code);
    return `${parts.join('')}${this.text.slice(pieces.at(-1)?.at)}\n// @ts-ignore\n${this.#declaration()}\n`;
  }

  /** It is hoisted, so it can stand at the end. Where the hook is missing, marks do nothing. */
  #declaration(): string {
    const { marker, path } = this;
    const hook = `${marker}.hook || (${marker}.hook = (globalThis.process || {}).${HOOK_NAME})`;
    return `function ${marker}(value, kind, detail) { var hook = ${hook}; return hook ? hook(value, kind, detail, ${literal(path)}) : value; }`;
  }
}
