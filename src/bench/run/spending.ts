import { appendFileSync, existsSync } from 'node:fs';
import { z } from 'zod';
import { spendingFile } from '../../store/bench/layout.ts';
import { MIB, parseAs, parseJson } from '../../store/json-file.ts';
import { readLines } from '../../store/json-lines.ts';
import { writeWhole } from '../../store/write-whole.ts';

const entry = z.object({ version: z.literal(1), usd: z.number() });
const line = (usd: number): string => `${JSON.stringify({ version: 1, usd })}\n`;

/** All that was spent for this folder, also on attempts that a kill or the cap cut short. */
export async function readSpending(out: string): Promise<number> {
  const file = spendingFile(out);
  let sum = 0;
  if (!existsSync(file)) return sum;
  for await (const { number, text, isEnded } of readLines(file, { fileBytes: 1024 * MIB, lineBytes: MIB })) {
    const place = `${file}:${number}`;
    if (isEnded) sum += parseAs(entry, parseJson(text, place), place, 'an amount spent').usd;
  }
  return Math.max(sum, 0);
}

/** Starts the file anew from its sum, so that nothing is appended to a line that a kill cut short. */
export async function openSpending(out: string): Promise<{ spentUsd: number; onChange(usd: number): void }> {
  const spentUsd = await readSpending(out);
  if (existsSync(spendingFile(out))) await writeWhole(spendingFile(out), line(spentUsd));
  return { spentUsd, onChange: (usd) => appendFileSync(spendingFile(out), line(usd)) };
}
