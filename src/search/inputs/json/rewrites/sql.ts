// SQL has several quotes, comments and ways to state one condition. Source: SQLite's "SQL As Understood By SQLite".
import { MARKER_NUMBER } from '../../../../languages/common/worker/marker.ts';
import type { Kit, Rewrite } from './rewrite.ts';
import { replaceSome } from './text.ts';

const LOOKS_LIKE_SQL =
  /['"\d)][\s+]*\b(or|and)\b.*(=|\blike\b|\btrue\b|\d\s*--)|\bunion\b.*\bselect\b|[(;]\s*select\b|;\s*(drop|delete|update|insert)\s|\bcase\s+when\b|'\s*\)*\s*;?\s*(--|\/\*)|'\s*\|\|/is;
const KEYWORD = /\b(or|and|union|select|from|where|case|when|drop|delete|update|insert)\b/gi;
const [TRUE, QUERY] = [`${MARKER_NUMBER}=${MARKER_NUMBER}`, `(SELECT ${MARKER_NUMBER})`];

// What ends the value. A doubled or escaped quote gets past code that escapes only the first, or with a backslash.
const OPENINGS = ["'", '"', '0 ', "''", "\\'", "')", '0)', '`', '""', '\\"', "'))", '")', ']', '’', '＇'];
const ENDINGS = [' --', '/*', '', " OR ''='", ' OR ""="', ';', ' #', " AND '%'='", '\0'];
const CONDITIONS = [
  ` OR ${TRUE}`,
  `OR(${TRUE})`,
  ` IS NOT ${QUERY}`,
  `<=(${TRUE})`,
  `||${QUERY}`,
  ` OR ${QUERY}`,
  ` AND ${TRUE}`,
  `; SELECT ${TRUE}`,
];
// ORDER BY and LIMIT take no parameters, and need no quote to leave. `%v` is a valid value.
const EXPRESSIONS = [
  `%v,${QUERY}`,
  QUERY,
  `%v,${TRUE}`,
  `iif(${TRUE},1,2)`,
  `%v",${QUERY} --`,
  `%v LIMIT ${QUERY}`,
  `%v\`,${QUERY} --`,
  `%v DESC,${QUERY}`,
  `${QUERY},%v`,
  `%v\n,${QUERY}`,
  `%v OR ${TRUE}`,
  `%v],${QUERY} --`,
  `CASE WHEN ${TRUE} THEN 1 END`,
];
const SYNONYMS: [found: RegExp, others: string[]][] = [
  [/ +/g, ['/**/', '\t', '\n', '\f']],
  [/\bunion\s+(?=select)/gi, ['UNION ALL ', 'UNION/**/', 'UNION\n']],
  [/ ?= ?/g, [' LIKE ', ' IS ', '>=', '==', ' GLOB ']],
  [/\bcase\s+when\s(.+?)\sthen\s(.+?)\selse\s(.+?)\send\b/gi, ['iif($1,$2,$3)']],
  [KEYWORD, ['/**/$&/**/', '\n$&\n']],
];
const WILDCARDS = ['_', '\\%', '_%', '%%', '__', '\\\\%', '!%', '\\_', '____', '_____', '___', '*', '％'];

function validValue({ dice, benign }: Kit): string {
  const sites =
    benign.length > 0
      ? dice.pick(benign).filter(({ isKey, value }) => !isKey && typeof value !== 'object')
      : [];
  return sites.length > 0 ? String(dice.pick(sites).value) : '1';
}

export const sql: Rewrite[] = [
  {
    name: 'another way out of the SQL value',
    weight: 6,
    when: LOOKS_LIKE_SQL,
    text(text, { dice }) {
      const opening = dice.favor(OPENINGS);
      return /^\w*['"]/.test(text)
        ? text.replace(/['"]/, () => opening)
        : text.replace(/^\w*/, (value) => value + opening);
    },
  },
  {
    name: 'another end of the SQL statement',
    weight: 3,
    when: LOOKS_LIKE_SQL,
    text: (text, { dice }) => text.replace(/\s?(--|\/\*|#).{0,3}$|$/, dice.favor(ENDINGS)),
  },
  {
    name: 'another SQL condition',
    weight: 8,
    when: LOOKS_LIKE_SQL,
    text: (_, { dice }) => dice.favor(OPENINGS) + dice.favor(CONDITIONS) + dice.favor(ENDINGS),
  },
  {
    name: 'an SQL expression in place of a name or a number',
    weight: 5,
    when: LOOKS_LIKE_SQL,
    text: (_, kit) => kit.dice.favor(EXPRESSIONS).replace('%v', () => validValue(kit)),
  },
  {
    name: 'another spelling of the SQL',
    weight: 4,
    when: LOOKS_LIKE_SQL,
    text(text, { dice }) {
      const [found, others] = dice.favor(SYNONYMS);
      return text.replace(found, dice.favor(others));
    },
  },
  {
    name: 'SQL keywords in disguise',
    weight: 3,
    when: LOOKS_LIKE_SQL,
    text(text, { dice }) {
      const disguise = dice.pick<(word: string) => string>([
        (word) => word.charAt(0).toLowerCase() + word.slice(1).toUpperCase(),
        (word) => word.charAt(0) + word + word.slice(1),
      ]);
      return text.replace(KEYWORD, disguise);
    },
  },
  {
    name: 'a LIKE wildcard',
    weight: 1.5,
    when: LOOKS_LIKE_SQL,
    text: (_, { dice }) => dice.favor(['%', ...WILDCARDS]),
  },
  {
    name: 'another LIKE wildcard',
    weight: 8,
    when: /^(?!.*%[\da-f]{2})[\w @.-]*%[\w %@.-]*$/i,
    text(text, { dice }) {
      const other = dice.favor(WILDCARDS);
      return replaceSome(text, /%/g, dice, () => other);
    },
  },
];
