import type { z } from 'zod';
import { didYouMean, nearest } from './nearest.ts';
import { MAX_LISTED, type Path, type Problem, quote } from './problem.ts';
import { QUOTE_IT } from './yaml-syntax.ts';

type Issue = z.core.$ZodIssue;

/** What other tools call our keys. */
const OTHER_NAMES: Record<string, string[]> = {
  run: ['command', 'cmd', 'script'],
  kind: ['type'],
  name: ['id'],
  id: ['name'],
  title: ['description', 'summary'],
  weakness: ['cwe'],
  git: ['url', 'repo', 'repository'],
  rev: ['ref', 'commit', 'tag', 'branch', 'revision'],
  workdir: ['cwd', 'directory'],
  env: ['environment'],
  setup: ['install'],
  shows: ['expect', 'output'],
  expect: ['outcome'],
};

/** Zod's issues with `data`, in plain words. */
export function explainIssues(issues: Issue[], data: unknown, whole = 'The case'): Problem[] {
  const flat = issues.flatMap((issue) => chooseForm(issue, data));
  // A misspelled key is one problem, not an unknown key and a missing one.
  const misspelled = new Set(
    flat.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .slice(0, MAX_LISTED)
            .map((key) => [...issue.path, intendedKey(key, issue.message)].join('/'))
        : [],
    ),
  );
  return flat
    .filter(({ path }) => valueAt(data, path) !== undefined || !misspelled.has(path.join('/')))
    .flatMap((issue) => explain(issue, valueAt(data, issue.path), whole));
}

const isOfOtherType = (issues: Issue[]): boolean =>
  issues.some(({ code, path }) => code === 'invalid_type' && path.length === 0);

const hasForms = (issues: Issue[]): boolean =>
  issues.some(({ code, path }) => code === 'invalid_union' || path.length > 0);

/** Of a short and a long form, keeps the issues of the one that the author was writing. */
function chooseForm(issue: Issue, data: unknown): Issue[] {
  const value = valueAt(data, issue.path);
  if (issue.code !== 'invalid_union' || value === undefined) return [issue];
  const [short = [], long = []] = issue.errors;
  // An item of `oneOrMore` may have a long form of its own.
  const inner = typeof value === 'string' || (isOfOtherType(long) && hasForms(short)) ? short : long;
  if (isOfOtherType(inner) || inner.length === 0) return [issue];
  return inner.flatMap((part) => chooseForm({ ...part, path: [...issue.path, ...part.path] }, data));
}

function explain(issue: Issue, value: unknown, whole: string): Problem[] {
  const { path, message: wanted } = issue;
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.slice(0, MAX_LISTED + 1).map((key) => ({
      path: [...path, key],
      atKey: true,
      message: `Unknown key ${quote(key)}.${didYouMean(intendedKey(key, wanted)) || ` The keys here are ${wanted}.`}`,
    }));
  }
  if (issue.code === 'invalid_key')
    return [{ path, atKey: true, message: explainVariable(String(path.at(-1))) }];
  if (value === undefined)
    return [{ path, message: `${subject(path, whole)} is missing. It must be ${wanted}.` }];
  return [
    {
      path,
      message: `${subject(path, whole)} is ${describe(value)}, but must be ${wanted}.${hint(issue, value)}`,
    },
  ];
}

function hint(issue: Issue, value: unknown): string {
  if (issue.code === 'invalid_value' && typeof value === 'string') {
    return didYouMean(nearest(value, issue.values.map(String)));
  }
  // `run: [ -f x ]` and `- parses: empty input` look like text, and are not.
  const wantsText = issue.code === 'invalid_type' && issue.expected === 'string';
  return wantsText && value !== null ? ` ${QUOTE_IT}` : '';
}

function explainVariable(name: string): string {
  if (name === 'HOME' || name === 'CASE_DIR')
    return `The sandbox sets ${quote(name)}, so \`env\` cannot. Remove it.`;
  return `${quote(name)} is not a variable's name. Use letters, digits and \`_\`, with no digit first, as in \`NODE_ENV\`.`;
}

function intendedKey(key: string, knownKeys: string): string | undefined {
  const keys = knownKeys.split(', ');
  // In `{ run:make }` and `{ shows VULNERABLE }`, the value has run into the key.
  const start = key.split(/[:= ]/)[0] ?? key;
  return (
    keys.find((known) => OTHER_NAMES[known]?.includes(key.toLowerCase())) ??
    nearest(key, keys) ??
    nearest(start, keys)
  );
}

function subject(path: Path, whole: string): string {
  const last = path.at(-1);
  if (last === undefined) return whole;
  return typeof last === 'number'
    ? `Item ${last + 1} of ${subject(path.slice(0, -1), whole)}`
    : quote(String(last));
}

function describe(value: unknown): string {
  if (typeof value === 'string') return value.trim() === '' ? 'empty' : quote(value);
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : `a list of ${value.length}`;
  if (typeof value === 'number' || typeof value === 'boolean') return quote(String(value));
  return value === null ? 'empty' : 'a mapping';
}

function valueAt(data: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Record<PropertyKey, unknown> | null)?.[step], data);
}
