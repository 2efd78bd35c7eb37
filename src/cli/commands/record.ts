import { prune } from '../../record/prune.ts';
import { counted } from '../../report/bench/format.ts';
import { funnelOf, renderFunnel } from '../../report/funnel.ts';
import { inertJson } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { renderEntries } from '../../report/record.ts';
import { STATUSES } from '../../store/bench/attempt.ts';
import { type IndexEntry, type Query, searchStore } from '../../store/search/search.ts';
import { locateStore } from '../../store/store.ts';
import type { Field } from '../../verdict/decision.ts';
import { InputError } from '../../verdict/input-error.ts';
import { OUTCOMES } from '../../verdict/verdict.ts';
import { EXIT } from '../exit-status.ts';
import { print, printResult, remark } from '../output.ts';
import type { Context } from '../perform.ts';

const USUAL_LIMIT = 50;
const LONGEST_TEXT = 1000;

type RecordFlags = Omit<Query, 'texts' | 'fields'> & { in?: Field[]; limit?: number; json?: boolean };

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

export async function list(texts: string[], flags: RecordFlags, context: Context): Promise<number> {
  const { json, limit = json ? Infinity : USUAL_LIMIT } = flags;
  const entries = await find(texts, flags, context);
  const shown = entries.slice(0, limit);
  if (json) for (const entry of shown) print(inertJson(entry));
  else if (shown.length > 0) print(renderEntries(shown, screenFor(process.stdout)));
  if (entries.length === 0) remark(`No run in ${locateStore()} fits.`);
  if (!json && entries.length > limit) remark(`And ${entries.length - limit} more. --limit shows them.`);
  return EXIT.clean;
}

export async function funnel(flags: RecordFlags, context: Context): Promise<number> {
  const figures = funnelOf(await find([], flags, context));
  printResult(flags.json, { schema: 1, ...figures }, (screen) => renderFunnel(figures, screen));
  return EXIT.clean;
}

export async function runPrune(flags: {
  olderThan?: Date;
  keep?: number;
  decided?: boolean;
  dryRun?: boolean;
  json?: boolean;
}): Promise<number> {
  const { removed, spared } = await prune(locateStore(), { ...flags, before: flags.olderThan });
  if (flags.json)
    print(inertJson({ schema: 1, removed: removed.map(({ run, attempt }) => ({ run, attempt })), spared }));
  else {
    if (flags.dryRun && removed.length > 0) print(renderEntries(removed, screenFor(process.stdout)));
    const kept = spared > 0 ? ` Kept ${spared} more for a decision or an attestation.` : '';
    print(`${flags.dryRun ? 'Would remove' : 'Removed'} ${counted(removed.length, 'run')}.${kept}`);
  }
  return EXIT.clean;
}
