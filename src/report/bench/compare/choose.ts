import { sortBy, uniqBy } from 'es-toolkit/array';
import type { Attempt } from '../../../store/bench/attempt.ts';
import type { BenchResults } from '../../../store/bench/results.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { inert } from '../../inert.ts';
import { whole } from '../format.ts';
import { type NonEmpty, namesOf, splitBy } from '../groups.ts';
import type { Both, Contender } from './comparison.ts';

const MOST_LISTED = 30;

/** What the user said of one side. */
export interface SideChoice {
  path: string;
  results: BenchResults;
  /** `AGENT`, or `AGENT@CONDITION`. */
  agent?: string;
  condition?: string;
}

export interface ComparedSide {
  contender: Contender;
  /** The results that it is from, with only its own attempts. */
  results: BenchResults;
}

const fullName = ({ agent, condition }: Attempt): string => `${agent}@${condition}`;

/** Names are compared whole and never split, since an agent's may hold an `@`. */
const fits = (attempt: Attempt, { agent, condition }: SideChoice): boolean =>
  condition === undefined
    ? agent === undefined || agent === attempt.agent || agent === fullName(attempt)
    : condition === attempt.condition && (agent === undefined || agent === attempt.agent);

function refuse(problem: string, attempts: Attempt[]): never {
  // `a@b` under `c` and `a` under `b@c` look alike, so such names are spelled out.
  const nameOf = (row: Attempt): string =>
    /@.*@/s.test(fullName(row)) ? `${fullName(row)}  (condition ${row.condition})` : fullName(row);
  const rows = uniqBy(attempts, ({ agent, condition }) => JSON.stringify([agent, condition]));
  const lines = rows.map(nameOf).sort();
  const rest = lines.length - MOST_LISTED;
  const listed = [...lines.slice(0, MOST_LISTED), ...(rest > 0 ? [`and ${whole(rest)} more`] : [])];
  throw new InputError(
    [`${problem} The choices are:`, ...listed.map((line) => `  ${line}`)].map(inert).join('\n'),
  );
}

function candidates(choice: SideChoice, pool: boolean): NonEmpty<Attempt>[] {
  const { path, results, agent, condition } = choice;
  if (results.attempts.length === 0) throw new InputError(`${path}: There are no attempts to compare.`);
  const fitting = results.attempts.filter((attempt) => fits(attempt, choice));
  if (fitting.length === 0) {
    const asked = [agent !== undefined && `by "${agent}"`, condition !== undefined && `under "${condition}"`];
    refuse(`${path} has no attempt ${asked.filter(Boolean).join(' ')}.`, results.attempts);
  }
  return [...splitBy(fitting, (row) => JSON.stringify([row.agent, pool ? '' : row.condition])).values()];
}

function theOne(choice: SideChoice, pool: boolean): Attempt[] {
  const [first = [], ...others]: Attempt[][] = candidates(choice, pool);
  if (others.length === 0) return first;
  const all = first.concat(others.flat());
  const { path, agent } = choice;
  if (all.every((attempt) => attempt.agent === first[0]?.agent))
    refuse(
      `In ${path}, "${first[0]?.agent}" ran under ${others.length + 1} conditions. ` +
        'Name one as AGENT@CONDITION or with --condition, or add --pool.',
      all,
    );
  if (agent === undefined) refuse(`${path} holds several agents. Pick one with --agent.`, all);
  refuse(`In ${path}, "${agent}" can be read in two ways. Give --condition for each side.`, all);
}

/** One choice for both sides must leave two groups. They go by name, as the order of rows is chance. */
function theTwo(choice: SideChoice, pool: boolean): Attempt[][] {
  const groups = candidates(choice, pool);
  const { path, results } = choice;
  if (groups.length === 1)
    refuse(`Both sides would be the same attempts of ${path}. Name two, or a second file.`, results.attempts);
  if (groups.length > 2)
    refuse(
      `${path} holds ${whole(groups.length)} groups. Name two: bench compare RESULTS A B.`,
      groups.flat(),
    );
  return sortBy(groups, [([first]) => fullName(first)]);
}

/** Finds the attempts that each side means. Anything but one reading is an error that lists the choices. */
export function chooseSides({ a, b }: Both<SideChoice>, pool: boolean): Both<ComparedSide> {
  const isOneSource = a.results === b.results;
  const [first = [], second = []] =
    isOneSource && a.agent === b.agent && a.condition === b.condition
      ? theTwo(a, pool)
      : [theOne(a, pool), theOne(b, pool)];
  const taken = new Set(first);
  if (second.some((attempt) => taken.has(attempt)))
    refuse('The two sides share attempts. Name two that differ.', a.results.attempts);

  const side = ({ path, results }: SideChoice, attempts: Attempt[]): ComparedSide => ({
    contender: { ...namesOf(attempts as NonEmpty<Attempt>), ...(!isOneSource && { source: path }) },
    results: { ...results, attempts },
  });
  return { a: side(a, first), b: side(b, second) };
}
