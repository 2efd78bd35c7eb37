import { sumBy } from 'es-toolkit/math';
import stringWidth from 'string-width';
import { inert } from '../inert.ts';
import type { Screen } from '../paint.ts';

export interface TextColumn<Row> {
  title: string;
  cell: (row: Row) => string;
  isText?: boolean;
  isBold?: boolean;
}

const GUTTER = '  ';

// Segmenting text is slow, and nearly every cell is a figure or an interval.
const widthOf = (text: string): number => (/^[ -~–]*$/.test(text) ? text.length : stringWidth(text));

function lay<Row>({ title, cell, isText, isBold }: TextColumn<Row>, rows: Row[], { paint }: Screen) {
  const texts = [title, ...rows.map((row) => inert(cell(row)))];
  const width = texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
  const cells = texts.map((text, index) => {
    const padding = ' '.repeat(width - widthOf(text));
    const painted = index === 0 ? paint('dim', text) : isBold ? paint('bold', text) : text;
    return isText ? painted + padding : padding + painted;
  });
  return { width: GUTTER.length + width, cells };
}

/** A table of untrusted text. Columns that do not fit go in a block below, which repeats the `keys`. */
export function table<Row>(
  rows: Row[],
  keys: TextColumn<Row>[],
  columns: TextColumn<Row>[],
  screen: Screen,
): string[] {
  const heads = keys.map((column) => lay(column, rows, screen));
  const room = screen.columns - sumBy(heads, ({ width }) => width);
  const blocks: (typeof heads)[] = [];
  let used = 0;
  for (const laid of columns.map((column) => lay(column, rows, screen))) {
    if (blocks.length === 0 || used + laid.width > room) {
      blocks.push([...heads]);
      used = 0;
    }
    blocks.at(-1)?.push(laid);
    used += laid.width;
  }
  return blocks.flatMap((block, index) => [
    ...(index > 0 ? [''] : []),
    ...Array.from({ length: rows.length + 1 }, (_, line) =>
      (GUTTER + block.map(({ cells }) => cells[line]).join(GUTTER)).trimEnd(),
    ),
  ]);
}
