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

type AttestationCheck = [name: string, problem: () => Promise<string | false | undefined>];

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
  const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
    (path) => before.get(path) !== now.get(path),
  );
  return changed.length > 0 && `These files are not as they were attested: ${listSome(changed, 10)}.`;
}

function subjectChecks(
  { subject, predicate }: AttestedStatement,
  store: string,
  against: Against,
): AttestationCheck[] {
  const digest = (name: string) => subject.find((each) => each.name === name)?.digest ?? {};
  const same = (name: string, given: string, actual: string | undefined, kind: 'sha256' | 'gitCommit') =>
    actual !== digest(name)[kind] && `${given} is not the ${name} that was attested.`;
  const { patch, case: file, base, head } = against;
  const folder = runFolder(store, predicate.run);
  const archive = sourceArchive(store, digest('base').sha256 ?? '');
  const checks: (AttestationCheck | false | undefined | '')[] = [
    existsSync(folder) && ['run', () => changedFiles(folder, predicate.files)],
    predicate.sourceArchive !== null &&
      existsSync(folder) && [
        'stored source',
        async () =>
          (await hashOfFile(archive).catch(() => '')) !== predicate.sourceArchive &&
          `${archive} is missing or changed.`,
      ],
    patch && [
      'patch',
      async () => same('patch', patch, sha256(await readBoundedFile(patch, 64 * MIB)), 'sha256'),
    ],
    file && ['case', async () => same('case', file, await digestOfCase(file), 'sha256')],
    base && [
      'base',
      async () =>
        statSync(base, { throwIfNoEntry: false })?.isDirectory() && !(await findCommit('.', base))
          ? same('base', base, await treeDigest(base, predicate.leftOut), 'sha256')
          : same('base', base, await commitOf('.', base), 'gitCommit'),
    ],
    head && ['head', async () => same('head', head, await commitOf('.', head), 'gitCommit')],
  ];
  return checks.filter((check) => Array.isArray(check));
}

function demands(
  { subject, predicate }: AttestedStatement,
  store: string,
  { require = [] }: Against,
): AttestationCheck[] {
  const { outcome, decision, run } = predicate;
  const all: Record<(typeof require)[number], AttestationCheck[1]> = {
    clean: async () => outcome !== 'clean' && `The outcome is ${outcome}.`,
    async accepted() {
      if (decision?.decision !== 'accepted')
        return `The attested decision is ${decision?.decision ?? 'none'}.`;
      const patch = subject.find(({ name }) => name === 'patch')?.digest.sha256 ?? '';
      const latest = (await readDecisions(store, run, patch)).at(-1);
      return latest && latest.decision !== 'accepted' && `It has since been marked ${latest.decision}.`;
    },
  };
  return [...new Set(require)].map((name) => [name, all[name]]);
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
  const ofSubjects = subjectChecks(statement, store, against);
  const checks: AttestationResult['checks'] = [{ name: 'signature', problem: null }];
  for (const [name, problem] of [...ofSubjects, ...demands(statement, store, against)])
    checks.push({ name, problem: (await problem()) || null });
  return { statement, checks, hasSubject: ofSubjects.length > 0 };
}
