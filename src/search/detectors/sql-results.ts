// The statements in a probe's result.
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../worker/worker.ts';
import type { SqlStatement } from './sql-tokens.ts';
import { asText, fieldOf } from './values.ts';

const STATEMENT = /^[\s(]*(select|insert|update|delete|with|replace|create|alter|drop|pragma)\s/i;
/** A clause, a condition or a quoted value, as a query builder's parts return. */
const FRAGMENT =
  /^\s*(where|order by|group by|having|limit|values)\s|(=|\slike|\sin)\s*[('"\d?$:]|^['"`].*['"`]$|\s(asc|desc)$/is;

/** Each text with the parameters beside it, and the keys that lead to it. */
function textsIn(value: Json | undefined, place = '', params?: Json): (SqlStatement & { place: string })[] {
  if (typeof value !== 'object' || value === null) {
    const sql = asText(value, false);
    return sql === undefined ? [] : [{ sql, params, place }];
  }
  if (Array.isArray(value)) {
    const [sql, bound] = value;
    const isPair = value.length === 2 && typeof sql === 'string' && typeof bound === 'object';
    return isPair ? textsIn(sql, `${place}/`, bound) : value.flatMap((item) => textsIn(item, `${place}/`));
  }
  const bound = fieldOf(value, 'params', 'parameters', 'values', 'bindings', 'args');
  return Object.entries(value).flatMap(([key, item]) =>
    item === bound ? [] : textsIn(item, `${place}/${key}`, bound),
  );
}

/** Looks only where valid use had SQL, since any other text may be a row or a message that quotes the input. */
export function returnedReader(usual: Observation[]): (observation: Observation) => SqlStatement[] {
  const texts = usual.flatMap(({ input, result }) => textsIn(result).filter(({ sql }) => sql !== input));
  const statements = texts.filter(({ sql }) => STATEMENT.test(sql));
  const fragments = texts.filter(
    ({ sql, place }) => /^(\/(sql|text|query|where|clause)?)?$/.test(place) && FRAGMENT.test(sql),
  );
  const places = new Set((statements.length > 0 ? statements : fragments).map(({ place }) => place));
  return ({ result }) =>
    textsIn(result).filter(
      ({ sql, place }) => places.has(place) && (statements.length === 0 || STATEMENT.test(sql)),
    );
}
