import { z } from 'zod';
import { mapping } from '../../case/fields.ts';
import { MARKER_NUMBER } from '../../languages/common/worker/marker.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../worker/worker.ts';
import { type Detection, type Detector, oneByOne } from './detector.ts';
import { returnedReader } from './sql-results.ts';
import { judgeRows } from './sql-rows.ts';
import { isSpread, mysqlTokensOf, type SqlStatement, squeeze, tokensOf, wildcardsOf } from './sql-tokens.ts';
import { mostOfEach, quoted, stringsOf, textsOf, unescaped } from './values.ts';

const SYNTAX = /['"();=|]|--|\/\*|\b(or|and|union|select|case)\b/i;
const MARKERS = [`${MARKER_NUMBER}=${MARKER_NUMBER}`, `(select${MARKER_NUMBER})`];
const LONGEST_STATEMENT = 100_000;
const PARSE_TIMEOUT_MS = 5000;
const WHICH_DIALECT =
  'That does not hold for MySQL, where a backslash escapes a quote. Set the option `dialect` to `mysql` or `standard`.';

type StatementReader = (observation: Observation) => SqlStatement[];

const traced: StatementReader = ({ effects }) => textsOf(effects?.['sql-injection']).map((sql) => ({ sql }));

/** The SQL in an attack, without the data before it. A lone comment keeps that data, or any comment would match. */
function payloadsOf({ input }: Observation, usual: Set<string>): string[] {
  const own = stringsOf(input).filter((text) => !usual.has(text));
  const withSyntax = own.flatMap((text) => [text, unescaped(text)]).filter((text) => SYNTAX.test(text));
  return (withSyntax.length > 0 ? withSyntax : own).flatMap((text) => {
    const code = squeeze(text.replace(/^[^'"]*['"]/, '').replace(/(--|\/\*).{0,3}$/, ''));
    const payload = /\w.*\w/.test(code) && SYNTAX.test(text) ? code : squeeze(text);
    return /\w/.test(payload) ? [payload] : [];
  });
}

/** Tells whether text was read as code: it spans tokens, or is one bare name, such as a column to sort by. */
const isCodeIn = (tokens: string[], payload: string): boolean =>
  isSpread(tokens, payload) ||
  (/^[a-z_]/.test(payload) && tokens.some((token) => token.toLowerCase() === payload));

function judgeStatements(read: StatementReader, benign: Observation[], attacks: Observation[], named?: Json) {
  const usual = benign.flatMap(read).map(({ sql, params }) => ({ tokens: tokensOf(sql), params }));
  const usualTexts = new Set(benign.flatMap(({ input }) => stringsOf(input)));
  const own = attacks.flatMap((attack) =>
    payloadsOf(attack, usualTexts).filter((payload) =>
      read(attack).some(({ sql }) => isCodeIn(tokensOf(sql), payload)),
    ),
  );
  const payloads = [...new Set([...own, ...MARKERS])].filter(
    (payload) => !usual.some(({ tokens }) => isCodeIn(tokens, payload)),
  );

  // Both engines take backticks. Without a database to tell which is meant, they must agree.
  const mayBeMysql = usual.some(({ tokens }) => tokens.some((token) => /^(`|%s)/.test(token)));

  const needsStandard = attacks
    .flatMap(read)
    .some(({ sql }) =>
      payloads.some((each) => isCodeIn(tokensOf(sql), each) && !isCodeIn(mysqlTokensOf(sql), each)),
    );
  const dialect = named ?? (read === traced || needsStandard ? 'standard' : undefined);

  const patterns = usual.flatMap(({ tokens, params }) => wildcardsOf(tokens, params));
  const most = mostOfEach(patterns);
  // A search for a part of a text finds as much with an empty term. There, only an attack makes wildcards a flaw.
  const isWildcardAttack = ({ input }: Observation): boolean =>
    stringsOf(input).some(
      (text) => /[%_]/.test(text) && !SYNTAX.test(unescaped(text)) && !usualTexts.has(text),
    );
  const wildcardsMatter = patterns.length > 0 && (most.size === 0 || attacks.some(isWildcardAttack));

  return ({ sql, params }: SqlStatement, { input }: Observation): Detection | undefined => {
    if (sql.length > LONGEST_STATEMENT) return undefined;
    const tokens = dialect === 'mysql' ? mysqlTokensOf(sql) : tokensOf(sql);
    const inCode = payloads.filter((each) => isCodeIn(tokens, each));
    if (inCode.length > 0) {
      const proof = `the input is read as SQL in ${quoted(sql.slice(-80))}`;
      if (dialect || inCode.some((each) => isCodeIn(mysqlTokensOf(sql), each)))
        return { proof, cause: 'syntax' };
      if (!mayBeMysql) return { proof, cause: 'backslash', doubt: WHICH_DIALECT };
    }
    if (!wildcardsMatter) return undefined;
    const [sign] =
      [...mostOfEach(wildcardsOf(tokens, params))].find(
        ([each, count]) =>
          count > (most.get(each) ?? 0) && stringsOf(input).some((text) => text.includes(each)),
      ) ?? [];
    return sign
      ? { proof: `the input's \`${sign}\` is a wildcard in a LIKE pattern`, cause: 'wildcard' }
      : undefined;
  };
}

export const sqlInjection: Detector = {
  name: 'sql-injection',
  options: mapping('{ dialect: mysql }', {
    dialect: z
      .enum(['mysql', 'standard'], { error: '`mysql` or `standard`' })
      .optional()
      .describe('Whether a backslash escapes a quote, as it does in MySQL.'),
  }),
  weaknesses: {
    cwes: [89, 564],
    rank: 3,
    task: 'Query with the input, and return the SQL or the rows.',
    attack: "x' OR 'marker'='marker",
    benign: 'ann',
  },
  needs: [],
  async prepare({ options, benign, attacks: observeAttacks, openHelper }) {
    const attacks = await observeAttacks();
    const returned = returnedReader(benign.length > 0 ? benign : attacks);
    const read = [traced, returned].find((reader) =>
      [...benign, ...attacks].some((each) => reader(each).length > 0),
    );
    if (!read) return oneByOne(judgeRows(benign, attacks));

    const judge = judgeStatements(read, benign, attacks, options.dialect ?? undefined);
    const sqlite = read === returned && options.dialect !== 'mysql' ? openHelper('sqlite') : undefined;
    const parse = async (statements: SqlStatement[]): Promise<boolean[]> => {
      const texts = statements.map(({ sql }) => sql);
      const answers = await sqlite?.call(texts, { timeoutMs: PARSE_TIMEOUT_MS });
      return texts.map((_, index) => answers?.[index]?.result === true);
    };
    // SQLite has no say on the syntax of another dialect.
    const isSqlite = sqlite !== undefined && !(await parse(benign.flatMap(read))).includes(false);

    return async (observations) => {
      const suspects = observations.flatMap((observation, index) =>
        read(observation).flatMap((statement) => {
          const hit = judge(statement, observation);
          return hit ? [{ ...statement, index, hit }] : [];
        }),
      );
      const parses = isSqlite ? await parse(suspects) : [];
      const parsed = suspects.filter((_, at) => parses[at] !== false);
      const firstHits = new Map(parsed.toReversed().map(({ index, hit }) => [index, hit]));
      return observations.map((_, index) => firstHits.get(index));
    };
  },
};
