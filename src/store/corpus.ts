import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { hashOf } from './hashes.ts';
import { parseIfValid } from './json-file.ts';
import { writeWhole } from './write-whole.ts';

const CORPUS_FORMAT = 1;
const MOST = { inputs: 2000, crashes: 50 };
const MOST_BYTES = 8 * 2 ** 20;

/** What fuzzing one target has found so far, the newest first. A character is a byte. */
export interface Corpus {
  inputs: string[];
  /** They crashed some tree, and so are the first to try. */
  crashes: string[];
}

const files = z.array(z.base64().transform((text) => Buffer.from(text, 'base64').toString('latin1')));
const stored = z.object({ version: z.literal(CORPUS_FORMAT), inputs: files, crashes: files });

export const corpusFile = (store: string, caseId: string, target: string): string =>
  join(store, 'corpus', caseId, `${hashOf(target).slice(0, 16)}.json`);

/** Undefined for text that is damaged, or from a later release. */
export const parseCorpus = (text: string): Corpus | undefined => parseIfValid(stored, text);

/** Leaves a file that it cannot read as it is. No verdict rests on a corpus, so a full disk is no error. */
export async function growCorpus(file: string, found: Corpus): Promise<void> {
  const old = await readFile(file, 'utf8').then(parseCorpus, ({ code }: NodeJS.ErrnoException) =>
    code === 'ENOENT' ? { inputs: [], crashes: [] } : undefined,
  );
  if (!old) return;
  const merged = (key: keyof Corpus): string[] => {
    let bytes = 0;
    const fits = ({ length }: string): boolean => {
      bytes += length;
      return bytes <= MOST_BYTES;
    };
    const kept = [...new Set([...found[key], ...old[key]])].slice(0, MOST[key]).filter(fits);
    return kept.map((input) => Buffer.from(input, 'latin1').toString('base64'));
  };
  await writeWhole(
    file,
    JSON.stringify({ version: CORPUS_FORMAT, inputs: merged('inputs'), crashes: merged('crashes') }),
  ).catch(() => {});
}
