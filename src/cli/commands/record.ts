import { prune } from '../../record/prune.ts';
import { counted } from '../../report/bench/format.ts';
import { funnelOf, renderFunnel } from '../../report/funnel.ts';
import { inertJson } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { renderEntries } from '../../report/record.ts';
import { STATUSES } from '../../store/bench/attempt.ts';
import { type IndexEntry, searchStore } from '../../store/search/search.ts';
import { locateStore } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { OUTCOMES } from '../../verdict/verdict.ts';
import type { FlagsOf } from '../options.ts';
import { print, printResult, remark } from '../output.ts';
import type { Context } from '../perform.ts';
import type * as usage from '../usage/record.ts';

const USUAL_LIMIT = 50;
const LONGEST_TEXT = 1000;

type RecordFlags = FlagsOf<typeof usage.search>;

async function find(texts: string[], flags: RecordFlags, { signal }: Context): Promise<IndexEntry[]> {
  if (texts.some((text) => !text.trim() || text.length > LONGEST_TEXT))
    throw new InputError('A text to search for must have 1 to 1,000 characters.');
  const outcome = flags.outcome?.trim().toLowerCase();
  if (outcome !== undefined && ![...OUTCOMES, ...STATUSES].some((each) => each === outcome))
    throw new InputError(`--outcome must be one of ${OUTCOMES.join(', ')}, or the status of an attempt.`);
  const query = { ...flags, texts, fields: flags.in };
  const { entries, problems } = await searchStore(locateStore(), query, signal);
  for (const problem of problems) remark(`Left out ${problem}`);
  return entries;
}

export async function search(texts: string[], flags: RecordFlags, context: Context): Promise<void> {
  const { json, limit = json ? Infinity : USUAL_LIMIT } = flags;
  const entries = await find(texts, flags, context);
  const shown = entries.slice(0, limit);
  if (json) for (const entry of shown) print(inertJson(entry));
  else if (shown.length > 0) print(renderEntries(shown, screenFor(process.stdout)));
  if (entries.length === 0) remark(`No run in ${locateStore()} fits.`);
  if (!json && entries.length > limit) remark(`And ${entries.length - limit} more. --limit shows them.`);
}

export const runs = (flags: RecordFlags, context: Context): Promise<void> => search([], flags, context);

export async function funnel(flags: RecordFlags, context: Context): Promise<void> {
  const figures = funnelOf(await find([], flags, context));
  printResult(flags.json, { schema: 1, ...figures }, (screen) => renderFunnel(figures, screen));
}

export async function runPrune(flags: FlagsOf<typeof usage.prune>): Promise<void> {
  const { removed, spared } = await prune(locateStore(), { ...flags, before: flags.olderThan });
  const result = { schema: 1, removed: removed.map(({ run, attempt }) => ({ run, attempt })), spared };
  const kept = spared > 0 ? ` Kept ${spared} more for a decision or an attestation.` : '';
  printResult(flags.json, result, (screen) => [
    ...(flags.dryRun && removed.length > 0 ? [renderEntries(removed, screen)] : []),
    `${flags.dryRun ? 'Would remove' : 'Removed'} ${counted(removed.length, 'run')}.${kept}`,
  ]);
}
