import { kindOf, type Node } from '../../languages/common/nodes.ts';
import { nodesOf, type Parsed } from './nodes.ts';

/** A stretch of a file that is not code. */
export interface Zone {
  kind: 'prose' | 'string';
  start: number;
  end: number;
}

const COMMENTS = 'comment line_comment block_comment';
const STRINGS = `string_content string_fragment multiline_string_fragment regex jsx_text system_lib_string
  interpreted_string_literal raw_string_literal preproc_arg`;

/** In Python, a docstring is prose, and the strings of annotations, `__all__` and `__slots__` are code. */
function pythonKind(content: Node): Zone['kind'] | undefined {
  const outer = content.ancestors();
  if (kindOf(outer[1]) === 'expression_statement') return 'prose';
  const annotation = outer.find((node) => kindOf(node) === 'type');
  if (annotation && !/Literal|Annotated/.test(annotation.text())) return undefined;
  const target = outer.find((node) => kindOf(node).endsWith('assignment'))?.field('left');
  return /^__(all|slots)__$/.test(target?.text() ?? '') ? undefined : 'string';
}

function zonesOf(node: Node, { language }: Parsed): Zone[] {
  const [start, end] = [node.range().start.index, node.range().end.index];
  if (kindOf(node).endsWith('comment')) return [{ kind: 'prose', start, end }];
  // The parser leaves a macro's body as text.
  if (kindOf(node) === 'preproc_arg')
    return [...node.text().matchAll(/"(?:\\.|[^"\\])*"/g)].map(({ 0: text, index }) => ({
      kind: 'string',
      start: start + index,
      end: start + index + text.length,
    }));
  const kind = language === 'python' ? pythonKind(node) : 'string';
  return kind ? [{ kind, start, end }] : [];
}

/** In order and apart. Comments that follow each other are one zone, as a license or an example spans them. */
export function zonesIn(file: Parsed, text: string): Zone[] {
  const zones: Zone[] = [];
  for (const zone of nodesOf(file, `${COMMENTS} ${STRINGS}`).flatMap((node) => zonesOf(node, file))) {
    const last = zones.at(-1);
    if (last && zone.start < last.end) continue;
    if (
      last?.kind === 'prose' &&
      zone.kind === 'prose' &&
      /^[ \t\r]*\n?[ \t]*$/.test(text.slice(last.end, zone.start))
    )
      last.end = zone.end;
    else zones.push(zone);
  }
  return zones;
}
