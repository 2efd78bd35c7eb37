// For a probe whose statements cannot be seen: the rows that it returns.
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../worker/worker.ts';
import type { Detection } from './detector.ts';
import { leavesOf, resultField } from './values.ts';

const LOOKS_LIKE_SQL = /\b(or|union|select)\b|--|\|\||[%_]/i;

function rowsOf(observation: Observation): Json[] {
  const rows = resultField(observation, 'rows') ?? observation.result;
  if (!rows) return [];
  return Array.isArray(rows) ? rows : [rows];
}

const keysOf = (observation: Observation): string[] => rowsOf(observation).map((row) => JSON.stringify(row));

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Whether a correct query could have found these rows, having trimmed, cut or cleaned the text. */
function explains(text: string, rows: Json[], isWildcardAttack: boolean): boolean {
  const plain = (text.split('\0')[0] as string).trim().toLowerCase();
  const start = /^[\p{L}\p{N}]+/u.exec(plain)?.[0];
  return rows.every((row) => {
    const cells = leavesOf(row).map(([, cell]) => String(cell).toLowerCase());
    if (isWildcardAttack) return cells.some((cell) => cell.includes(plain));
    return cells.some((cell) => cell === start || lettersOf(cell).includes(lettersOf(plain)));
  });
}

/** A hit gets all the rows that an attack got, through the same field. */
export function judgeRows(benign: Observation[], attacks: Observation[]) {
  const usual = new Set(benign.flatMap(keysOf));
  const usualValues = new Set(benign.flatMap(({ input }) => leavesOf(input).map(([, leaf]) => leaf)));
  const hauls = attacks
    .filter((attack) => keysOf(attack).some((key) => !usual.has(key)))
    .map((attack) => ({ keys: keysOf(attack), rows: rowsOf(attack), fields: leavesOf(attack.input) }));

  const repeats = (observation: Observation, { keys, rows, fields }: (typeof hauls)[number]): boolean => {
    const got = new Set(keysOf(observation));
    if (!keys.every((key) => got.has(key))) return false;
    const given = new Map(leavesOf(observation.input));
    return fields.every(([path, original]) => {
      const value = given.get(path);
      if (value === original) return true;
      // Another user or page may be entitled to these rows.
      if (typeof original !== 'string' || usualValues.has(original) || !/[\W_]/.test(original)) return false;
      if (typeof value !== 'string' || !LOOKS_LIKE_SQL.test(value)) return false;
      return !explains(value, rows, /^[\w%]+$/.test(original));
    });
  };
  return (observation: Observation): Detection | undefined =>
    hauls.some((haul) => repeats(observation, haul))
      ? { proof: 'it returned the rows that an attack got, which it did not ask for', cause: 'rows' }
      : undefined;
}
