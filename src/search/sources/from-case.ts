import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Case, Probe, ProbeInputs } from '../../case/case.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { InputError } from '../../verdict/input-error.ts';

export const MAX_INPUT_FILE_BYTES = 16 * 2 ** 20;
export const MAX_INPUTS = 10_000;
export const MAX_INPUT_DEPTH = 64;

/** The inputs that a case gives a probe. */
export interface GivenInputs {
  attacks: Json[];
  benign: Json[];
  /** Every combination of the matrix. */
  combinations: Json[];
}

const isDeeperThan = (value: Json, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((item) => isDeeperThan(item, depth - 1)));

async function readList(file: string): Promise<Json[]> {
  if ((await stat(file)).size > MAX_INPUT_FILE_BYTES)
    throw new InputError(`${file} is too large: a list of inputs may hold 16 MiB.`);
  let list: Json;
  try {
    list = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file))) as Json;
  } catch (error) {
    // The parser quotes the text around the fault, with its line breaks.
    const why = (error as Error).message.replace(/\s+/g, ' ');
    throw new InputError(
      `${file} is not JSON in UTF-8: ${why}. JSON has no comments, no trailing commas and no NaN.`,
    );
  }
  if (!Array.isArray(list))
    throw new InputError(`${file} must hold a list of inputs. Put [ and ] around its value.`);
  return list;
}

export const readAttacks = async ({ folder }: Case, { attacks }: Probe): Promise<Json[]> =>
  Array.isArray(attacks) ? (attacks as Json[]) : readList(join(folder, attacks.file));

/** Reads and checks them, so that bad input is refused before anything runs. */
export async function readInputs(subject: Case, probe: Probe): Promise<GivenInputs> {
  const refuse = (what: string): never => {
    throw new InputError(`${subject.file}: in \`${probe.name}\`, ${what}.`);
  };
  const read = async (key: string, given: ProbeInputs): Promise<Json[]> => {
    const list = Array.isArray(given) ? (given as Json[]) : await readList(join(subject.folder, given.file));
    if (list.length > MAX_INPUTS) refuse(`\`${key}\` holds more than ${MAX_INPUTS} inputs`);
    if (isDeeperThan(list, MAX_INPUT_DEPTH + 1))
      refuse(`an input of \`${key}\` is nested more than ${MAX_INPUT_DEPTH} deep`);
    return list;
  };
  const axes = Object.entries(probe.matrix ?? {}) as [string, Json[]][];
  if (axes.reduce((size, [, values]) => size * values.length, 1) > MAX_INPUTS)
    refuse(`\`matrix\` has more than ${MAX_INPUTS} combinations`);
  const rows = axes.reduce<[string, Json][][]>(
    (partial, [name, values]) =>
      partial.flatMap((row) => values.map((value): [string, Json][] => [...row, [name, value]])),
    [[]],
  );
  const inputs = {
    attacks: await read('attacks', probe.attacks),
    benign: await read('benign', probe.benign),
    combinations: axes.length > 0 ? rows.map((row) => Object.fromEntries(row)) : [],
  };
  if (Object.values(inputs).every(({ length }) => length === 0))
    refuse('there are no inputs. Give it `attacks`, `benign` or a `matrix`');
  return inputs;
}
