import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { memoize } from 'es-toolkit/function';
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

/** Each of our classes, with the highlighter's scopes that get it. `subst` is plain code inside a string. */
const COLORS = Object.entries({
  k: ['keyword', 'literal', 'meta', 'name'],
  s: ['string', 'regexp'],
  c: ['comment'],
  d: ['number', 'built_in', 'type', 'attr'],
  t: ['title', 'section'],
  '': ['subst'],
});

/** Only text and our own class names are taken from the highlighter's markup. */
function paint(code: string, language: string): Content[][] {
  const markup = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  const painted: Content[][] = [[]];
  const pending: [Tree.ChildNode, string][] = parseFragment(markup).childNodes.map((node) => [node, '']);
  pending.reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, color] = next;
    if ('childNodes' in node) {
      const [, scope = ''] = /^hljs-(\w+)/.exec(node.attrs[0]?.value ?? '') ?? [];
      const [own] = COLORS.find(([, scopes]) => scopes.includes(scope)) ?? [color];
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
  let room = 10 * MOST_CHARACTERS;
  // HTML's parser would drop or change these.
  const isFit = ({ text }: DiffRow): boolean => text.length <= LONGEST_LINE && !/[\0\r]/.test(text);

  const colorOnce = memoize(({ path, rows }: FileDiff): void => {
    const language = extname(path).slice(1).toLowerCase();
    if (!/^\w+$/.test(language) || !hljs.getLanguage(language)) return;
    const sides = rows.some(({ kind }) => kind === 'del') ? ['add', 'del'] : ['del'];
    for (const other of sides) {
      const side = rows.filter((row) => row.kind !== other && isFit(row));
      const size = sumBy(side, ({ text }) => text.length);
      if (size > Math.min(room, MOST_CHARACTERS)) continue;
      room -= size;
      const painted = paint(side.map(({ text }) => text).join('\n'), language);
      for (const [index, row] of side.entries()) known.set(row, painted[index]);
    }
  });
  return (file, row) => {
    colorOnce(file);
    return known.get(row) ?? lines(row.text);
  };
}
