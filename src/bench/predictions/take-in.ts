import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { MAX_PATCH_BYTES } from '../../patch/limits.ts';
import { type Attempt, keyOf } from '../../store/bench/attempt.ts';
import type { AgentDisclosure, Intake } from '../../store/bench/manifest.ts';
import { InputError } from '../../verdict/input-error.ts';
import { markedEncoding } from '../../verdict/input-text.ts';
import { keepPatch } from '../patches.ts';
import { handIn, type Submission } from '../submission.ts';
import { readPredictionFolder } from './folder.ts';
import { type Prediction, readPredictionFile } from './rows.ts';

const NAME = /^.{1,200}$/s;

export interface Naming {
  /** In place of what the predictions say. */
  agent?: string;
  condition?: string;
  /** The number of the first repeat. */
  repeat?: number;
}

interface ReadPrediction extends Omit<Prediction, 'patch' | 'id'> {
  case: string;
  submission: Submission;
}

/** Finds a case by its id, or by the one id that differs from it only in letter case. */
function caseFinder(ids: string[]): (id: string) => string | undefined {
  const exact = new Set(ids);
  const folded = new Map<string, string | undefined>();
  for (const id of ids) folded.set(id.toLowerCase(), folded.has(id.toLowerCase()) ? undefined : id);
  return (id) => (exact.has(id) ? id : folded.get(id.toLowerCase()));
}

async function submit({ patch, failure }: Prediction, out: string): Promise<Submission> {
  if (!patch || patch.length > MAX_PATCH_BYTES)
    return {
      ownStatus: 'no-patch',
      ownReason: `The patch is over the limit of ${MAX_PATCH_BYTES / 2 ** 20} MiB.`,
    };
  if (new TextDecoder(markedEncoding(patch)).decode(patch).trim())
    return { patchSha256: await keepPatch(out, patch) };
  // The harness's own words are not kept, since they can hold a key and results get published.
  if (failure === 'timeout')
    return { ownStatus: 'timeout', ownReason: "The agent's harness stopped it at a time limit." };
  const ownReason = failure
    ? "There is no patch, and the agent's harness recorded an error."
    : 'The patch is null or empty.';
  return { ownStatus: 'no-patch', ownReason };
}

/** A failed attempt's row often lacks the model's name, which the other rows then give. */
function agentNamer(
  path: string,
  rows: ReadPrediction[],
  chosen: string | undefined,
): (row: ReadPrediction) => string {
  const named = [...new Set(rows.flatMap(({ agent }) => agent ?? []))];
  if (named.length > 1 && (chosen || rows.some(({ agent }) => !agent))) {
    const cause = chosen ? '--agent would merge them' : 'some predictions name none';
    throw new InputError(
      `${path}: This holds several agents, such as ${named[0]} and ${named[1]}, and ${cause}. Split it.`,
    );
  }
  const ownName = basename(resolve(path)).replace(/\.(jsonl?|ndjson)$/i, '');
  return ({ agent }) => chosen ?? agent ?? named[0] ?? ownName;
}

async function readSource(path: string, ids: string[], naming: Naming, out: string) {
  const findCase = caseFinder(ids);
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
  const predictions = isFolder
    ? readPredictionFolder(path, out, (id) => findCase(id) !== undefined)
    : readPredictionFile(path);
  const rows: ReadPrediction[] = [];
  const unknownIds: string[] = [];
  const formats = new Set<string>();
  for await (const prediction of predictions) {
    const { patch, id, ...rest } = prediction;
    const found = findCase(id);
    formats.add(prediction.format);
    if (found) rows.push({ ...rest, case: found, submission: await submit(prediction, out) });
    else unknownIds.push(id);
  }
  if (formats.size === 0)
    throw new InputError(`${path}: This holds no ${isFolder ? '.diff or .patch file' : 'prediction'}.`);

  const agentOf = agentNamer(path, rows, naming.agent);
  const attempts = new Map<string, Attempt>();
  const settings: AgentDisclosure[] = [];
  const duplicates: string[] = [];
  for (const row of rows) {
    const who = { agent: agentOf(row), condition: naming.condition ?? row.condition ?? 'default' };
    const key = { case: row.case, ...who, repeat: (naming.repeat ?? 0) + (row.repeat ?? 0) };
    if (!NAME.test(key.agent))
      throw new InputError(`${path}: An agent's name must have 1 to 200 characters. Give one with --agent.`);
    if (attempts.has(keyOf(key))) duplicates.push(row.case);
    // The last one stands, as in SWE-bench's own harness.
    attempts.set(keyOf(key), handIn(key, row.submission, row.usage));
    if (row.setting) settings.push({ ...who, ...row.setting });
  }
  const kept = [...attempts.values()];
  const intake: Intake = {
    source: basename(resolve(path)),
    sha256: kept.reduce((hash, row) => hash.update(JSON.stringify(row)), createHash('sha256')).digest('hex'),
    format: [...formats].join(', '),
    predictions: rows.length + unknownIds.length,
    nullPatches: kept.filter(({ patchSha256 }) => !patchSha256).map((attempt) => attempt.case),
    unknownIds,
    duplicates,
  };
  return { attempts: kept, intake, settings };
}

export interface TakenPredictions {
  attempts: Attempt[];
  intakes: Intake[];
  settings: AgentDisclosure[];
}

/** Reads predictions for the cases with these ids. A later file with the same agent's attempts is its next repeat. */
export async function takeIn(
  paths: string[],
  ids: string[],
  naming: Naming,
  out: string,
): Promise<TakenPredictions> {
  const twice = paths.find(
    (path, index) => paths.findIndex((other) => resolve(other) === resolve(path)) < index,
  );
  if (twice) throw new InputError(`${twice} is given twice as --predictions.`);
  const attempts = new Map<string, Attempt>();
  const sources = [];
  for (const path of paths) {
    const source = await readSource(path, ids, naming, out);
    const whose = ({ agent, condition }: Attempt): string => JSON.stringify([agent, condition]);
    const shifts = new Map<string, number>();
    const shifted = (attempt: Attempt): Attempt => ({
      ...attempt,
      repeat: attempt.repeat + (shifts.get(whose(attempt)) ?? 0),
    });
    const clashes = (): Attempt[] =>
      source.attempts.filter((attempt) => attempts.has(keyOf(shifted(attempt))));
    for (let found = clashes(); found.length > 0; found = clashes())
      for (const who of new Set(found.map(whose))) shifts.set(who, (shifts.get(who) ?? 0) + 1);
    for (const attempt of source.attempts.map(shifted)) attempts.set(keyOf(attempt), attempt);
    sources.push(source);
  }
  return {
    attempts: [...attempts.values()],
    intakes: sources.map(({ intake }) => intake),
    settings: sources.flatMap(({ settings }) => settings),
  };
}
