import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Case, Probe, ProbeInputs } from '../../case/case.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { readTextFile } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { ProbeSpec } from './source.ts';

const MAX_INPUT_FILE_BYTES = 16 * 2 ** 20;
const MAX_INPUTS = 10_000;
const MAX_INPUT_DEPTH = 64;

const isDeeperThan = (value: Json, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((item) => isDeeperThan(item, depth - 1)));

async function readList(file: string): Promise<Json[]> {
  if ((await stat(file)).size > MAX_INPUT_FILE_BYTES)
    throw new InputError(`${file} is too large: a list of inputs may hold 16 MiB.`);
  const text = await readTextFile(file, MAX_INPUT_FILE_BYTES);
  let list: Json;
  try {
    list = JSON.parse(text) as Json;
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

async function readInputs(
  loaded: Case,
  probe: Probe,
): Promise<Pick<ProbeSpec, 'attacks' | 'benign' | 'combinations'>> {
  const refuse = (what: string): never => {
    throw new InputError(`${loaded.file}: in \`${probe.name}\`, ${what}.`);
  };
  const read = async (key: string, given: ProbeInputs): Promise<Json[]> => {
    const list = Array.isArray(given) ? (given as Json[]) : await readList(join(loaded.folder, given.file));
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

/** The probes that a case defines. They need no patch, so bad input is refused before anything runs. */
export async function probesOfCase(loaded: Case): Promise<ProbeSpec[]> {
  const specs: ProbeSpec[] = [];
  for (const probe of loaded.probes) {
    const { name, call, run = '', reset, detector, judge } = probe;
    const [driver, options] = [call ? 'function' : 'command', probe.options as ProbeSpec['options']] as const;
    specs.push({
      name,
      driver,
      entry: call ?? run,
      reset,
      detector,
      options,
      judge,
      ...(await readInputs(loaded, probe)),
    });
  }
  return specs;
}
