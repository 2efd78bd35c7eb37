import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { kebabCase } from 'es-toolkit/string';
import { listSome } from '../../evidence/evidence.ts';
import { refuseUnreadable } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import { chooseFolder, DEFAULT_PARENT, writeCase } from '../case-folder.ts';
import { findInFile } from './find-in-file.ts';
import { findInFolder } from './find-in-folder.ts';
import type { Flag, Imported, ImportOptions, Item } from './format.ts';
import { checkClones } from './source.ts';

/** Unlike `asId`, this changes nothing: predictions name a case by the benchmark's own id. */
const FIT_ID = /^\w[\w.-]{0,199}$/;

export interface Written extends Pick<Imported, 'id' | 'patch' | 'differences'> {
  folder: string;
  canBeValidated: boolean;
}

export interface ImportOutcome {
  /** The folder that holds a collection's cases. */
  suite?: string;
  written: Written[];
  /** Why each other item has no case. */
  refused: string[];
}

function checkFlags({ format }: Item, { out, id, ...given }: ImportOptions): void {
  const stray = (Object.keys(given) as Flag[]).find(
    (flag) => given[flag] !== undefined && format && !format.flags.includes(flag),
  );
  if (stray) throw new InputError(`--${kebabCase(stray)} does not apply to ${format?.name}.`);
}

async function write(item: Item, options: ImportOptions, suite?: string): Promise<Written> {
  const { id, patch, differences, fields, comments, files } = await item.read(options);
  if (!FIT_ID.test(id))
    throw new InputError(
      `${item.place}: The id must be up to 200 letters, digits, \`.\`, \`_\` and \`-\`, and start with neither \`.\` nor \`-\`.`,
    );
  const folder = await chooseFolder(suite === undefined ? options.out : join(suite, id), id);
  comments.checks = `Imported from ${item.format?.name}. ${differences.join(' ')}`;
  await writeCase(folder, { fields: { id, ...fields }, comments, files });
  return { id, folder, patch, differences, canBeValidated: 'reference' in fields };
}

const unknownIds = (path: string, ids: string[]): string =>
  `${path} holds nothing with the id ${listSome(ids, 20)}.`;

async function writeMany(
  path: string,
  items: Iterable<Item> | AsyncIterable<Item>,
  options: ImportOptions,
  signal?: AbortSignal,
): Promise<ImportOutcome> {
  const suite = options.out ?? DEFAULT_PARENT;
  const wanted = options.id && new Set(options.id);
  const isWanted = ({ name }: Item): boolean => !wanted || (name !== undefined && wanted.has(name));
  const lone = Array.isArray(items)
    ? (items as Item[]).filter((it) => it.format?.isOneAtATime && isWanted(it))
    : [];
  if (lone.length > 1)
    throw new InputError(
      `${path} holds ${lone.length} projects, and the flags describe one flaw. Choose its project with --id.`,
    );

  const outcome: ImportOutcome = { suite, written: [], refused: [] };
  const places = new Map<string | undefined, string>();
  for await (const item of items) {
    signal?.throwIfAborted();
    // A damaged item may be the one that was asked for.
    if (!isWanted(item) && item.name !== undefined) continue;
    checkFlags(item, options);
    const { name, place } = item;
    try {
      if (name !== undefined && places.has(name))
        throw new InputError(`${places.get(name)} has the same id.`);
      places.set(name, place);
      outcome.written.push(await write(item, options, suite));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const told = error.message.startsWith(place) ? error.message : `${place}: ${error.message}`;
      outcome.refused.push(name === undefined || place.endsWith(name) ? told : `${name}, at ${told}`);
    }
  }
  const missing = [...(wanted ?? [])].filter((id) => !places.has(id));
  if (missing.length > 0) outcome.refused.push(unknownIds(path, missing));
  else if (places.size === 0) throw new InputError(`${path} holds no instance.`);
  return outcome;
}

/** Writes cases from another tool's files, whose format is told by their content. A lone item's refusal is thrown. */
export async function importCases(
  path: string,
  options: ImportOptions,
  signal?: AbortSignal,
): Promise<ImportOutcome> {
  if (options.out?.trim() === '') throw new InputError('--out needs the name of a folder.');
  if (options.test?.trim() === '') throw new InputError('--test needs a command.');
  await checkClones(options.repository ?? []);
  const stats = await stat(path).catch((error: unknown) => refuseUnreadable(path, error));
  const found = await (stats.isDirectory() ? findInFolder(path) : findInFile(path));
  if ('many' in found) return writeMany(path, found.many, options, signal);

  const others = options.id?.filter((id) => found.one.format && id !== found.one.name) ?? [];
  if (others.length > 0) throw new InputError(unknownIds(path, others));
  checkFlags(found.one, options);
  return { written: [await write(found.one, options)], refused: [] };
}
