import { inert } from '../inert.ts';
import type { Screen } from '../paint.ts';

export interface TextColumn<Row> {
  title: string;
  cell: (row: Row) => string;
  isText?: boolean;
  isBold?: boolean;
}

const GUTTER = '  ';
const DOUBLE = /[\p{sc=Han}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u30ff\uff01-\uff60]/gu;

/** Near enough: East Asian letters and emoji take two cells, and combining marks none. */
const widthOf = (text: string): number =>
  /^[ -~–]*$/.test(text) ? text.length : [...text.replace(/\p{M}/gu, '').replace(DOUBLE, '..')].length;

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
  const room = screen.columns - heads.reduce((sum, { width }) => sum + width, 0);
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
