import type { Language, Node } from '../parse.ts';
import type { Replacement } from './patched-file.ts';
import { kindOf, type Source } from './source.ts';

/** Each ends the process in a way that no handler catches, and needs no import. */
const TRAPS: Record<Language, string> = {
  javascript: `Function('process.kill(process.pid, 9)')();`,
  python: `__import__('os').kill(__import__('os').getpid(), 9)`,
  go: 'func() { go func() { panic("trap") }(); select {} }();',
  rust: 'if true { ::std::process::abort(); };',
  java: 'Runtime.getRuntime().halt(137);',
  c: '__builtin_trap();',
};

/** Where a statement stands alone, with no braces around it. */
const HOLDS_ONE =
  /^((if|for|for_in|enhanced_for|while|do|with)_statement|else_clause|for_range_loop|match_arm|switch_rule)$/;
const PYTHON_COMPOUND = /^(if|for|while|with|match)_statement$/;

const insert = (at: number, text: string): Replacement => ({ start: at, end: at, text });

/** What makes a statement kill the process that reaches it. */
export function trapBefore({ language, text }: Source, statement: Node): Replacement[] {
  const parent = statement.parent();
  // A label must stay on its loop.
  const node =
    parent && /^(export|labeled)_statement$/.test(kindOf(parent)) && language !== 'c' ? parent : statement;
  const [trap, start, end] = [TRAPS[language], node.range().start.index, node.range().end.index];
  if (language !== 'python')
    return HOLDS_ONE.test(kindOf(node.parent()))
      ? [insert(start, `{ ${trap} `), insert(end, ' }')]
      : [insert(start, `${trap} `)];
  if (kindOf(node) === 'elif_clause')
    return [insert(start + 'elif'.length, ` ${trap}: pass\n${indentAt(text, start)}elif`)];
  return [
    insert(start, PYTHON_COMPOUND.test(kindOf(node)) ? `${trap}\n${indentAt(text, start)}` : `${trap}; `),
  ];
}

/** The same for an expression. */
export function trapInside({ language }: Source, expression: Node): Replacement[] {
  const { start, end } = expression.range();
  const trap = TRAPS[language].replace(/;$/, '');
  return [insert(start.index, `(${trap}, `), insert(end.index, language === 'python' ? ')[1]' : ')')];
}

const indentAt = (text: string, at: number): string => text.slice(text.lastIndexOf('\n', at) + 1, at);
