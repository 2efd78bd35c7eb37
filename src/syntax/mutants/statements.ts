import type { Language, Node } from '../parse.ts';
import { expressionBodies } from './function-values.ts';
import { linesFrom, type Replacement } from './patched-file.ts';
import { onlyRefuses } from './refusals.ts';
import {
  firstLine,
  functionAround,
  isField,
  isFunction,
  kindOf,
  lastLine,
  nodesOn,
  partsOf,
  type Source,
} from './source.ts';
import { tokensOn } from './tokens.ts';
import { trapBefore, trapInside } from './traps.ts';

/** A statement that the patch wrote, whole or in part. */
export interface Statement {
  path: string;
  /** The function that it is in. */
  within?: string;
  /** The lines of code that the patch wrote of it, less those of the statements inside it. */
  written: number[];
  /** A coverage tool may credit it to any of these. */
  lines: number[];
  refuses: boolean;
  trap: Replacement[];
}

const STATEMENT =
  /_statement$|^((lexical|variable|local_variable|let|short_var|var)_)?declaration$|^(for_range_loop|elif_clause|switch_expression)$/;
/** No line of its own runs. */
const STRUCTURE =
  /^((compound|case|labeled|empty|export|global|nonlocal|pass|try)_statement|block|statement_block|(catch|except|else|finally|case)_clause|switch_(case|default|label)|(expression|default|type|communication)_case|class(_declaration|_definition|_body)?|decorator|\w+_item|match_pattern|preproc_\w+|explicit_constructor_invocation)$/;
const HEADER_FIELDS = ['initializer', 'init', 'condition', 'increment', 'update'];
const SILENT_WORDS = /^(else|export|default|do|unsafe)$/;
const RUNS_AT_TOP_LEVEL: Language[] = ['javascript', 'python'];

const hasValue = (node: Node): boolean => !/^static\b/.test(node.text()) && /[=({]/.test(node.text());

function isStatement(node: Node, language: Language): boolean {
  const [kind, around] = [kindOf(node), kindOf(node.parent())];
  if (!node.isNamed() || STRUCTURE.test(kind)) return false;
  if (language === 'rust')
    return (
      around === 'block' ||
      (around === 'else_clause' && kind === 'if_expression') ||
      (around === 'match_arm' && isField(node, 'value'))
    );
  if (kind === 'switch_expression') return around === 'block';
  return (
    STATEMENT.test(kind) && around !== 'for_clause' && !HEADER_FIELDS.some((name) => isField(node, name))
  );
}

function statementOf(token: Node, language: Language): Node | undefined {
  const outward = [token, ...token.ancestors()];
  const found = outward.find((node) => {
    // A function that is a value belongs to the statement that makes it.
    const isDeclared = isFunction(node) && /_(declaration|definition|item)$/.test(kindOf(node));
    return isDeclared || (node.isNamed() && STRUCTURE.test(kindOf(node))) || isStatement(node, language);
  });
  if (!found || !isStatement(found, language)) return undefined;
  if (kindOf(found).endsWith('declaration') && !hasValue(found)) return undefined;
  return RUNS_AT_TOP_LEVEL.includes(language) || found.ancestors().some(isFunction) ? found : undefined;
}

/** From its start to where its body starts. */
function ownLines(node: Node): number[] {
  const [first, last] = [firstLine(node), lastLine(node)];
  const all = linesFrom(first, last - first + 1);
  const body = nodesOn(node, [last]).find(
    (part) => part.isNamed() && /block$|compound_statement/.test(kindOf(part)),
  );
  const inner =
    node.field('consequence') ?? partsOf(node)[0]?.field('consequence') ?? node.field('body') ?? body;
  return inner ? all.filter((line) => line === first || line < firstLine(inner)) : all;
}

/** The statements on the lines that a patch wrote. A line goes by the first statement on it. */
export function writtenStatements(source: Source): Statement[] {
  const { path, root, written, language } = source;
  const statements = new Map<number, Statement>();
  const placed = new Set<number>();
  const bodies = expressionBodies(source);
  for (const token of tokensOn(root, written)) {
    const [line, text] = [firstLine(token), token.text()];
    if (!written.has(line) || placed.has(line) || !/[\p{L}\d_$'"`]/u.test(text) || SILENT_WORDS.test(text))
      continue;
    const statement = statementOf(token, language);
    const body = bodies.find(
      (each) =>
        line >= firstLine(each) &&
        line <= lastLine(each) &&
        (!statement || statement.range().start.index < each.range().start.index),
    );
    const node = body ?? statement;
    if (!node) continue;
    placed.add(line);
    const known = statements.get(node.id());
    if (known) known.written.push(line);
    else
      statements.set(node.id(), {
        path,
        within: functionAround(root, line, line),
        written: [line],
        // A tool would credit such a body with the making of its function, so only a trap can tell.
        lines: body ? [] : ownLines(node),
        refuses: onlyRefuses(node),
        trap: body ? trapInside(source, body) : trapBefore(source, node),
      });
  }
  return [...statements.values()];
}
