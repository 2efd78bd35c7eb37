// Other candidates often lie beside a plan. Every check can read the helpers, so no fix may be among them.
import { basename } from 'node:path';
import type { DraftFile } from '../../draft.ts';
import { type ValidationPlan, wordsOf } from './plan.ts';

const DIFF_NAME = /\.(diff|patch)$/i;
const DIFF_START = /^(diff -|Index: |From [0-9a-f]{40} |--- .*\r?\n\+\+\+ )/;

/** The diffs among `files`. One that a check names, itself or in its script, is that check's input. */
export function otherPatches(plan: ValidationPlan, files: Map<string, DraftFile>): string[] {
  const texts = [...files].map(([path, { content }]) => ({ path, text: Buffer.from(content).toString() }));
  const commands = plan.checks.flatMap(wordsOf).join('\n');
  const scripts = texts.filter(({ path }) => commands.includes(basename(path))).map(({ text }) => text);
  return texts
    .filter(({ path, text }) => DIFF_NAME.test(path) || DIFF_START.test(text))
    .map(({ path }) => path)
    .filter((path) => ![commands, ...scripts].some((text) => text.includes(basename(path))));
}
