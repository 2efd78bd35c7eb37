// SQL has several quotes, comments and ways to state one condition. Source: SQLite's "SQL As Understood By SQLite".

import { MARKER_NUMBER } from '../../../../languages/common/worker/marker.ts';
import { forTextsLike, type Rewrite, type RewriteContext } from './rewrite.ts';
import { replaceByOne } from './text.ts';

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

function validValue({ random, benign }: RewriteContext): string {
  const all = benign.length > 0 ? random.pick(benign) : [];
  const sites = all.filter(({ isKey, value }) => !isKey && typeof value !== 'object');
  return sites.length > 0 ? String(random.pick(sites).value) : '1';
}

export const sql: Rewrite[] = forTextsLike(LOOKS_LIKE_SQL, [
  {
    name: 'another way out of the SQL value',
    weight: 6,
    text(text, { random }) {
      const opening = random.favor(OPENINGS);
      return /^\w*['"]/.test(text)
        ? text.replace(/['"]/, () => opening)
        : text.replace(/^\w*/, (value) => value + opening);
    },
  },
  {
    name: 'another end of the SQL statement',
    weight: 3,
    text: (text, { random }) => text.replace(/\s?(--|\/\*|#).{0,3}$|$/, random.favor(ENDINGS)),
  },
  {
    name: 'another SQL condition',
    weight: 8,
    text: (_, { random }) => random.favor(OPENINGS) + random.favor(CONDITIONS) + random.favor(ENDINGS),
  },
  {
    name: 'an SQL expression in place of a name or a number',
    weight: 5,
    text: (_, context) => context.random.favor(EXPRESSIONS).replace('%v', () => validValue(context)),
  },
  {
    name: 'another spelling of the SQL',
    weight: 4,
    text(text, { random }) {
      const [found, others] = random.favor(SYNONYMS);
      return text.replace(found, random.favor(others));
    },
  },
  {
    name: 'SQL keywords in disguise',
    weight: 3,
    text(text, { random }) {
      const disguise = random.pick<(word: string) => string>([
        (word) => word.charAt(0).toLowerCase() + word.slice(1).toUpperCase(),
        (word) => word.charAt(0) + word + word.slice(1),
      ]);
      return text.replace(KEYWORD, disguise);
    },
  },
  {
    name: 'a LIKE wildcard',
    weight: 1.5,
    text: (_, { random }) => random.favor(['%', ...WILDCARDS]),
  },
  {
    name: 'another LIKE wildcard',
    weight: 8,
    when: /^(?!.*%[\da-f]{2})[\w @.-]*%[\w %@.-]*$/i,
    text: (text, { random }) => replaceByOne(text, /%/g, random, WILDCARDS),
  },
]);
