// The functions whose behavior a patch changes: those around its lines, and those that use a constant on them.
import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit/string';
import { isComment, kindOf, type Node, partsOf } from '../../common/nodes.ts';
import type { RecordingJob } from '../../common/recording.ts';
import { FUNCTION_LITERALS, type MarkedFile } from './marks.ts';

const FUNCTIONS = [
  ...FUNCTION_LITERALS,
  'function_declaration',
  'generator_function',
  'generator_function_declaration',
  'method_definition',
];
const MOST_IMPORTERS = 30;

interface CodeSpan {
  node: Node;
  first: number;
  last: number;
  start: number;
  end: number;
}

function spanOf(node: Node): CodeSpan {
  const { start, end } = node.range();
  return { node, first: start.line + 1, last: end.line + 1, start: start.index, end: end.index };
}

const covers = ({ first, last }: CodeSpan, line: number): boolean => first <= line && line <= last;
const isInside = (inner: CodeSpan, outer: CodeSpan): boolean =>
  outer.start <= inner.start && inner.end <= outer.end;
const mentionOf = (names: string[]): RegExp =>
  new RegExp(`(?<![\\w$])(${names.map(escapeRegExp).join('|')})(?![\\w$])`);

function definedName(node: Node): string[] {
  const target = node.field('name') ?? node.field('left') ?? node.field('property');
  return /[\w$]+$/.exec(target?.text() ?? '') ?? [];
}

/** Those that hold the line themselves. A callback counts as a part of the function that passes it on, too. */
function functionsAt(functions: CodeSpan[], line: number): CodeSpan[] {
  const around = functions.filter((span) => covers(span, line));
  const isOwner = ({ node, first, last }: CodeSpan): boolean =>
    first < line && line < last && kindOf(node.parent()) !== 'arguments';
  return around.slice(Math.max(0, around.findLastIndex(isOwner)));
}

/** The functions that use what these lines define, as a pattern or a list of bad keys, and the names of the outermost. */
function usersOfDefinitions(
  file: MarkedFile,
  functions: CodeSpan[],
  lines: number[],
): [CodeSpan[], string[]] {
  const field = file.isTyped ? 'public_field_definition' : 'field_definition';
  const definitions = file.find(['variable_declarator', 'assignment_expression', field]).map(spanOf);
  const scopeOf = (span: CodeSpan): CodeSpan | undefined =>
    functions.findLast((each) => isInside(span, each));
  const isChangedBy = (span: CodeSpan, line: number): boolean =>
    covers(span, line) && !functions.some((each) => covers(each, line) && isInside(each, span));
  const changed = new Set(definitions.filter((span) => lines.some((line) => isChangedBy(span, line))));
  const users = new Set<CodeSpan>();
  const outermost: string[] = [];
  for (const definition of changed) {
    const [names, scope] = [definedName(definition.node), scopeOf(definition)];
    if (names.length === 0) continue;
    const mention = mentionOf(names);
    const uses = (span: CodeSpan): boolean =>
      span !== scope &&
      (!scope || isInside(span, scope)) &&
      mention.test(file.text.slice(span.start, span.end));
    for (const span of functions.filter(uses)) users.add(span);
    if (scope) continue;
    outermost.push(...names);
    const isConstant = (span: CodeSpan): boolean =>
      !functions.some((each) => isInside(span, each) || isInside(each, span));
    for (const span of definitions.filter(uses).filter(isConstant)) changed.add(span);
  }
  return [[...users], outermost];
}

/** Whether a line is in a statement that runs as the module loads, and defines nothing, such as one that fills a table. */
function changesLoading(file: MarkedFile, functions: CodeSpan[], lines: number[]): boolean {
  const loose = lines.filter((line) => !functions.some((span) => covers(span, line)));
  return partsOf(file.root).some(
    (node) =>
      !isComment(node) &&
      !/^(import|type_alias|interface|class|(lexical|variable)_declaration)/.test(
        kindOf(node.field('declaration') ?? node),
      ) &&
      loose.some((line) => covers(spanOf(node), line)),
  );
}

function importersOf(job: RecordingJob, path: string): string[] {
  const { name, dir } = posix.parse(path);
  const stem = name === 'index' ? posix.basename(dir) : name;
  const request = new RegExp(`/${escapeRegExp(stem)}(/index)?(\\.\\w+)?['"]`);
  return job.sources
    .filter((other) => other !== path && request.test(job.read(other)))
    .slice(0, MOST_IMPORTERS);
}

/** `open` gives the same object each time that it is asked for a file. */
export function* changedFunctions(
  job: RecordingJob,
  open: (path: string) => MarkedFile | undefined,
): Iterable<[MarkedFile, Node]> {
  for (const [path, lines] of Object.entries(job.changed)) {
    const file = job.sources.includes(path) && open(path);
    if (!file) continue;
    const functions = file.find(FUNCTIONS).map(spanOf);
    const [users, names] = usersOfDefinitions(file, functions, lines);
    const direct = lines.flatMap((line) => functionsAt(functions, line));
    // With no name to follow, any function may show the change.
    const isDiffuse = users.length + direct.length === 0 && changesLoading(file, functions, lines);
    for (const { node } of isDiffuse ? functions : [...direct, ...users]) yield [file, node];
    if (names.length === 0 && !isDiffuse) continue;
    const mention = isDiffuse ? /./ : mentionOf(names);
    for (const importer of importersOf(job, path).flatMap((other) => open(other) ?? []))
      for (const node of importer.find(FUNCTIONS)) if (mention.test(node.text())) yield [importer, node];
  }
}
