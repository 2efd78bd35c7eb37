import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { sumBy } from 'es-toolkit/math';
import { parseFragment, type DefaultTreeAdapterTypes as Tree } from 'parse5';
import { type Content, html, lines } from '../html/html.ts';
import type { DiffRow, FileDiff } from '../review/file-diff.ts';

// Its own types would bring a browser's globals into the whole project.
const hljs = createRequire(import.meta.url)('highlight.js/lib/common') as {
  getLanguage(name: string): unknown;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
};

// The highlighter's patterns can take more than linear time on minified or hostile text.
const LONGEST_LINE = 500;
const MOST_CHARACTERS = 400_000;

const COLORS: Record<string, string> = {
  ...{
    keyword: 'k',
    literal: 'k',
    meta: 'k',
    name: 'k',
    string: 's',
    regexp: 's',
    comment: 'c',
    number: 'd',
  },
  ...{ title: 't', section: 't', built_in: 'd', type: 'd', attr: 'd', subst: '' },
};

/** Only text and our own class names are taken from the highlighter's markup. */
function paint(texts: string[], language: string): Content[][] {
  const markup = hljs.highlight(texts.join('\n'), { language, ignoreIllegals: true }).value;
  const painted: Content[][] = [[]];
  const pending: [Tree.ChildNode, string][] = parseFragment(markup).childNodes.map((node) => [node, '']);
  pending.reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, color] = next;
    if ('childNodes' in node) {
      const own = COLORS[/^hljs-(\w+)/.exec(node.attrs[0]?.value ?? '')?.[1] ?? ''] ?? color;
      for (const child of node.childNodes.toReversed()) pending.push([child, own]);
    } else if ('value' in node)
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index > 0) painted.push([]);
        if (text) painted.at(-1)?.push(color ? html`<i class="${color}">${lines(text)}</i>` : lines(text));
      }
  }
  return painted;
}

/** Each side of a file is colored whole, so that a comment or a string that spans lines is known. */
export function highlighter(): (file: FileDiff, row: DiffRow) => Content {
  const known = new Map<DiffRow, Content>();
  const done = new Set<FileDiff>();
  let room = 10 * MOST_CHARACTERS;
  // HTML's parser would drop or change these.
  const isFit = ({ text }: DiffRow): boolean => text.length <= LONGEST_LINE && !/[\0\r]/.test(text);

  const color = ({ path, rows }: FileDiff): void => {
    const language = extname(path).slice(1).toLowerCase();
    if (!/^\w+$/.test(language) || !hljs.getLanguage(language)) return;
    const sides = rows.some(({ kind }) => kind === 'del') ? ['add', 'del'] : ['del'];
    for (const other of sides) {
      const side = rows.filter((row) => row.kind !== other && isFit(row));
      const size = sumBy(side, ({ text }) => text.length);
      if (size > Math.min(room, MOST_CHARACTERS)) continue;
      room -= size;
      const painted = paint(
        side.map(({ text }) => text),
        language,
      );
      for (const [index, row] of side.entries()) known.set(row, painted[index]);
    }
  };
  return (file, row) => {
    if (!done.has(file)) color(file);
    done.add(file);
    return known.get(row) ?? lines(row.text);
  };
}
