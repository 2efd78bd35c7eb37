import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listSome } from '../../evidence/evidence.ts';
import { loadCase } from '../../search/load-case.ts';
import { readDecisions } from '../../store/decisions.ts';
import { MIB, parseAs, parseJson, readBoundedFile } from '../../store/json-file.ts';
import { runFolder, sourceArchive } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { hashOfFile, sha256, withScratch } from '../../workspace/cache.ts';
import { copyCaseFiles } from '../../workspace/case-files.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import { commitOf } from '../../workspace/sources/revisions.ts';
import { findCommit } from '../../workspace/sources/run-git.ts';
import { unseal } from './envelope.ts';
import { readKey } from './keys.ts';
import { type AttestedStatement, caseDigest, hashFiles, statementFormat } from './statement.ts';

/** What to hold against the statement, beside the run in the store. */
export interface Against {
  key: string;
  patch?: string;
  case?: string;
  /** A revision of the current repository, or else a folder. */
  base?: string;
  head?: string;
  require?: ('clean' | 'accepted')[];
}

export interface AttestationResult {
  /** Absent where the envelope does not hold. */
  statement?: AttestedStatement;
  checks: { name: string; problem: string | null }[];
  /** Whether any bytes but the envelope's were at hand. */
  hasSubject: boolean;
}

/** What is wrong, by the name of the check. False for a check that holds. */
type AttestationProblems = Record<string, string | false>;

const treeDigest = (folder: string, leftOut: string[]): Promise<string> =>
  withScratch(
    async ({ scratch }) =>
      (await takeSnapshot(folder, join(scratch, 'tree'), (path) => leftOut.includes(path))).sha256,
  );

async function digestOfCase(path: string): Promise<string> {
  const { folder, text } = await loadCase(path);
  const { withHidden } = await withScratch(({ scratch }) => copyCaseFiles(folder, scratch));
  return caseDigest(sha256(text), withHidden.sha256);
}

async function changedFiles(folder: string, attested: [string, string][]): Promise<string | false> {
  const [before, now] = [new Map(attested), new Map(await hashFiles(folder))];
  const paths = new Set([...before.keys(), ...now.keys()]);
  const changed = [...paths].filter((path) => before.get(path) !== now.get(path));
  return changed.length > 0 && `These files are not as they were attested: ${listSome(changed, 10)}.`;
}

const digestOf = ({ subject }: AttestedStatement, name: string) =>
  subject.find((each) => each.name === name)?.digest ?? {};

async function checkSubjects(
  statement: AttestedStatement,
  store: string,
  against: Against,
): Promise<AttestationProblems> {
  const { predicate } = statement;
  const problems: AttestationProblems = {};
  const folder = runFolder(store, predicate.run);
  if (existsSync(folder)) problems.run = await changedFiles(folder, predicate.files);
  if (existsSync(folder) && predicate.sourceArchive !== null) {
    const archive = sourceArchive(store, digestOf(statement, 'base').sha256 ?? '');
    const actual = await hashOfFile(archive).catch(() => '');
    problems['stored source'] = actual !== predicate.sourceArchive && `${archive} is missing or changed.`;
  }

  const compare = (name: keyof Against, kind: 'sha256' | 'gitCommit', actual: string | undefined): void => {
    const isSame = actual === digestOf(statement, name)[kind];
    problems[name] = !isSame && `${against[name]} is not the ${name} that was attested.`;
  };
  const { patch, case: file, base, head } = against;
  if (patch) compare('patch', 'sha256', sha256(await readBoundedFile(patch, 64 * MIB)));
  if (file) compare('case', 'sha256', await digestOfCase(file));
  if (base && statSync(base, { throwIfNoEntry: false })?.isDirectory() && !(await findCommit('.', base)))
    compare('base', 'sha256', await treeDigest(base, predicate.leftOut));
  else if (base) compare('base', 'gitCommit', await commitOf('.', base));
  if (head) compare('head', 'gitCommit', await commitOf('.', head));
  return problems;
}

async function checkDemand(
  demand: 'clean' | 'accepted',
  statement: AttestedStatement,
  store: string,
): Promise<string | false> {
  const { outcome, decision, run } = statement.predicate;
  if (demand === 'clean') return outcome !== 'clean' && `The outcome is ${outcome}.`;
  if (decision?.decision !== 'accepted') return `The attested decision is ${decision?.decision ?? 'none'}.`;
  const latest = (await readDecisions(store, run, digestOf(statement, 'patch').sha256 ?? '')).at(-1);
  return !!latest && latest.decision !== 'accepted' && `It has since been marked ${latest.decision}.`;
}

export async function checkAttestation(
  file: string,
  store: string,
  against: Against,
): Promise<AttestationResult> {
  // As from a variable that is not set. To skip that check would pass any code.
  const empty = (['patch', 'case', 'base', 'head'] as const).find((name) => against[name] === '');
  if (empty)
    throw new InputError(`--${empty} is empty, so there is nothing to hold against the attestation.`);
  const payload = unseal(await readBoundedFile(file, 256 * MIB), await readKey(against.key, 'public'));
  if (typeof payload === 'string')
    return { checks: [{ name: 'signature', problem: payload }], hasSubject: false };
  const data = parseJson(payload.toString(), file);
  const statement = parseAs(statementFormat, data, file, "a verdict's statement");
  const ofSubjects = await checkSubjects(statement, store, against);
  const problems: AttestationProblems = { signature: false, ...ofSubjects };
  for (const demand of against.require ?? []) problems[demand] = await checkDemand(demand, statement, store);
  const checks = Object.entries(problems).map(([name, problem]) => ({ name, problem: problem || null }));
  return { statement, checks, hasSubject: Object.keys(ofSubjects).length > 0 };
}
