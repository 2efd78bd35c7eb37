import { count } from '../evidence/evidence.ts';
import { leadKey, readChange } from '../store/change.ts';
import { appendDecision, type Decision, type Intention, saveIntention } from '../store/decisions.ts';
import { readIfWhole } from '../store/hashes.ts';
import type { StoredRun } from '../store/runs.ts';
import type { DecisionKind } from '../verdict/decision.ts';
import { InputError } from '../verdict/input-error.ts';

const LONGEST_NAME = 200;
const LONGEST_TEXT = 20_000;
const MOST_BLOCKERS = 20;

interface ReviewerNote {
  reviewer: string;
  note?: string;
}

function checkNote({ reviewer, note = '' }: ReviewerNote, more: string[] = []): void {
  if (!reviewer.trim() || reviewer.length > LONGEST_NAME)
    throw new InputError(`--reviewer needs a name, of at most ${LONGEST_NAME} characters.`);
  if (more.length > MOST_BLOCKERS || [note, ...more].some(({ length }) => length > LONGEST_TEXT))
    throw new InputError(
      `A note or a blocker may have 20,000 characters, and there may be ${MOST_BLOCKERS} blockers.`,
    );
}

/** Whether the run's policy lets this person accept it. */
export const mayAccept = ({ record: { reviewers = [] } }: StoredRun, name: string): boolean =>
  reviewers.length === 0 || reviewers.some((each) => each.toLowerCase() === name.trim().toLowerCase());

function refuseOtherReviewer(run: StoredRun, { reviewer }: ReviewerNote): void {
  if (!mayAccept(run, reviewer))
    throw new InputError(`The policy of this run leaves that to ${run.record.reviewers?.join(' or ')}.`);
}

export async function refuseAlteredPatch({ patchFile, verdict }: StoredRun): Promise<void> {
  if (!(await readIfWhole(patchFile, verdict.patch.sha256)))
    throw new InputError(`${patchFile} is not the patch that was verified. Verify it again.`);
}

/** Appends a person's decision on a run. Earlier ones stay. */
export async function decide(
  store: string,
  run: StoredRun,
  kind: DecisionKind,
  given: ReviewerNote & { blockers?: string[]; author?: string },
): Promise<Decision> {
  const { findings, patch } = run.verdict;
  const blockers = (given.blockers ?? []).map((each) => each.trim()).filter(Boolean);
  checkNote(given, [...blockers, ...(given.author ? [given.author] : [])]);
  await refuseAlteredPatch(run);
  const note = given.note?.trim() || null;
  if (kind === 'accepted') refuseOtherReviewer(run, given);
  if (kind === 'accepted' && findings.length > 0 && !note)
    throw new InputError(
      `This run has ${count(findings.length, 'finding')}. To accept it, say why with --note.`,
    );
  const decision: Decision = {
    version: 1,
    run: run.verdict.run,
    patchSha256: patch.sha256,
    decision: kind,
    reviewer: given.reviewer.trim(),
    note,
    blockers,
    author: given.author?.trim() || null,
    at: new Date().toISOString(),
  };
  await appendDecision(store, decision);
  return decision;
}

/** Marks leads, by their numbers from 1, so that later runs pass over them. */
export async function intend(
  store: string,
  run: StoredRun,
  numbers: number[],
  given: ReviewerNote,
): Promise<Intention[]> {
  const { leads } = run.verdict;
  checkNote(given);
  refuseOtherReviewer(run, given);
  const change = await readChange(run.folder);
  const intentions = numbers.map((number): Intention => {
    const lead = leads[number - 1];
    if (!lead)
      throw new InputError(`The run has ${count(leads.length, 'lead')}, so there is no lead ${number}.`);
    return {
      version: 1,
      key: leadKey(lead, change),
      run: run.verdict.run,
      kind: lead.kind,
      summary: lead.summary,
      reviewer: given.reviewer.trim(),
      note: given.note?.trim() || null,
      at: new Date().toISOString(),
    };
  });
  for (const intention of intentions) await saveIntention(store, intention);
  return intentions;
}
