import { combine, type Evidence, type Proof } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import { matcher } from '../../languages/files.ts';
import type { Observation } from '../../search/worker/worker.ts';
import { type Change, confirmChanges } from '../behavior/confirm.ts';
import { changes, variation } from '../behavior/differences.ts';
import { observeAll, type Subject, sidesOf, tellBoth } from '../drivers/file.ts';
import { type Bytes, showBytes, toJson } from '../inputs/bytes/bytes.ts';
import type { FileNeighbor } from '../inputs/bytes/valid-neighbors.ts';

const MOST_FINDINGS = 5;
const MOST_LEADS = 10;
const TURNS = ['Accepted before, refused now', 'Another result', 'Refused before, accepted now'] as const;

export interface Pair {
  before: Observation;
  after: Observation;
}

const inputOf = ({ before }: Pair): Bytes => before.input as Bytes;

/** A crash is judged as a crash. Where the base has one, the patch is meant to change the result. */
export const differs = ({ before, after }: Pair): boolean =>
  !before.died && !before.detail && !after.died && changes(before, after, []).length > 0;

export function changeFinding(change: Pair, summary: string): Partial<Evidence> {
  const [before, after] = tellBoth(change);
  const proof = `input: ${showBytes(inputOf(change))}\non the base it ${before}\nwith the patch it ${after}`;
  const finding: Proof = { kind: 'behavior-change', summary, input: toJson(inputOf(change)), proof };
  return { findings: [finding], log: [`=== base, then patched, in fresh processes\n${proof}\n`] };
}

export function mayChange({ facts, name }: Subject, path = name): boolean {
  const entries = facts.base.workspace.case.mayChange;
  return entries.includes(name) || matcher(entries.flatMap((entry) => [entry, `**/${entry}`]))(path);
}

/** The case's benign files must give what they gave on the base. Returns those that do not, too. */
export async function judgeBenign(
  subject: Subject,
  patched: Tree,
  suspects: string[],
  reference?: Tree,
): Promise<{ evidence: Evidence; changed: string[] }> {
  // Those that `mayChange` excuses go last, so that they cannot crowd out one that it does not.
  const paths = suspects.toSorted((a, b) => Number(mayChange(subject, a)) - Number(mayChange(subject, b)));
  const inputs = paths.map((path) => subject.benign.get(path) as Bytes);
  const [again, onReference] = await Promise.all([
    observeAll(subject, subject.base, [...inputs, ...inputs]),
    reference ? observeAll(subject, reference, inputs) : [],
  ]);
  const onPatched = await observeAll(subject, patched, inputs);
  const steady = paths.flatMap((path, index) => {
    const [before, second, after] = [again[index], again[index + inputs.length], onPatched[index]] as [
      Observation,
      Observation,
      Observation,
    ];
    const [varying, theirs] = [variation([before, second]), onReference[index]];
    const isShared = theirs && changes(theirs, after, varying).length === 0;
    const excuse = mayChange(subject, path)
      ? '`mayChange` names it'
      : isShared && 'the reference changes it the same way';
    return changes(before, after, varying).length > 0
      ? [{ path, input: inputs[index] as Bytes, excuse }]
      : [];
  });
  const chosen = [
    ...steady.filter(({ excuse }) => !excuse).slice(0, MOST_FINDINGS),
    ...steady.filter(({ excuse }) => excuse).slice(0, MOST_FINDINGS),
  ];
  const confirmed = await confirmChanges(
    chosen.map(({ input }) => input),
    sidesOf(subject, patched),
  );
  const evidence = combine(
    ...chosen.map(({ path, input, excuse }, index): Partial<Evidence> => {
      const [change, what] = [
        confirmed[index],
        `The benign file ${path} gives another result than on the base`,
      ];
      if (!change) return {};
      if (!excuse) return changeFinding(change, `${what}.`);
      return {
        leads: [{ kind: 'benign-changed', summary: `${what}, but ${excuse}.`, input: toJson(input) }],
      };
    }),
  );
  return { evidence, changed: steady.map(({ path }) => path) };
}

interface Changed extends FileNeighbor {
  turn: (typeof TURNS)[number];
  /** The base and the reference agree on it, and it is likely to be valid. */
  isProven: boolean;
}

/** The neighbors that really changed, by cause, the shortest of each first. */
async function groupChanges(
  subject: Subject,
  differing: (FileNeighbor & Pair)[],
  reference?: Tree,
): Promise<Changed[][]> {
  const inputs = differing.map(({ input }) => input);
  const [second, onReference] = await Promise.all([
    observeAll(subject, subject.base, inputs),
    reference ? observeAll(subject, reference, inputs) : [],
  ]);
  const groups = new Map<string, Changed[]>();
  for (const [index, { before, after, input, neighborhood }] of differing.entries()) {
    const varying = variation([before, second[index] as Observation]);
    const theirs = onReference[index]?.died ? undefined : onReference[index];
    if (
      (before.threw && after.threw) ||
      changes(before, after, varying).length === 0 ||
      (theirs && changes(theirs, after, varying).length === 0)
    )
      continue;
    const isAgreed = theirs !== undefined && changes(before, theirs, varying).length === 0;
    const isProven = isAgreed && !before.threw && !neighborhood.isDoubtful && !mayChange(subject);
    const turn = TURNS[after.threw ? 0 : before.threw ? 2 : 1];
    const cause = JSON.stringify([
      isProven,
      turn,
      neighborhood.name,
      after.threw?.replace(/\d+/g, '').slice(0, 32),
    ]);
    groups.set(cause, [...(groups.get(cause) ?? []), { input, neighborhood, turn, isProven }]);
  }
  const rank = ([first]: Changed[]): number =>
    TURNS.indexOf((first as Changed).turn) * 2 + Number(first?.neighborhood.isDoubtful ?? false);
  return [...groups.values()]
    .map((group) => group.toSorted((a, b) => a.input.length - b.input.length))
    .sort((a, b) => rank(a) - rank(b));
}

function neighborEvidence(change: Change, [first, ...others]: Changed[]): Partial<Evidence> {
  const { input, neighborhood, turn, isProven } = first as Changed;
  const what = `${showBytes(input)} (${neighborhood.name})`;
  if (isProven)
    return changeFinding(change, `The base and the reference agree on ${what}, and the patch does not.`);
  const more = others.length > 0 ? ` ${others.length} more like it.` : '';
  const [before, after] = tellBoth(change);
  const summary = `${turn}: ${what} ${before} on the base, and ${after} with the patch.${more}`;
  return { leads: [{ kind: 'neighbor-changed', summary, input: toJson(input) }] };
}

/** A changed neighbor is a finding where the reference sides with the base, and otherwise a lead. */
export async function judgeNeighbors(
  subject: Subject,
  patched: Tree,
  differing: (FileNeighbor & Pair)[],
  reference?: Tree,
): Promise<Evidence> {
  const groups = await groupChanges(subject, differing, reference);
  const chosen = [
    ...groups.filter(([first]) => first?.isProven).slice(0, MOST_FINDINGS),
    ...groups.filter(([first]) => !first?.isProven).slice(0, MOST_LEADS),
  ];
  const confirmed = await confirmChanges(
    chosen.map(([first]) => (first as Changed).input),
    sidesOf(subject, patched),
  );
  return combine(
    ...confirmed.map((change, index) => (change ? neighborEvidence(change, chosen[index] as Changed[]) : {})),
  );
}
