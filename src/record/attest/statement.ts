import { readlink } from 'node:fs/promises';
import { z } from 'zod';
import { under, walk } from '../../sandbox/folders.ts';
import { readDecisions } from '../../store/decisions.ts';
import { readStoredCase, type StoredRun } from '../../store/runs.ts';
import { sourceArchive } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { hashOfFile, sha256 } from '../../workspace/cache.ts';
import { mayAccept, refuseAlteredPatch } from '../decide.ts';

const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
const PREDICATE_TYPE = 'urn:patchassay:verdict:v1';

export const statementFormat = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z.array(
    z.object({
      name: z.string(),
      digest: z.object({ sha256: z.string().optional(), gitCommit: z.string().optional() }),
    }),
  ),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({
    run: z.string().regex(/^\w[\w-]*$/),
    case: z.string(),
    outcome: z.string(),
    answers: z.record(z.string(), z.string()),
    verifier: z.string(),
    verifiedAt: z.string(),
    decision: z.looseObject({ decision: z.string(), reviewer: z.string() }).nullable(),
    /** Paths of the checkout that are no part of the base. */
    leftOut: z.array(z.string()),
    /** Of the store's copy of the base, if it had one. */
    sourceArchive: z.string().nullable(),
    /** Every file of the run's folder, with its SHA-256. */
    files: z.array(z.tuple([z.string(), z.string()])),
  }),
});

export type AttestedStatement = z.output<typeof statementFormat>;

export async function hashFiles(folder: string): Promise<[string, string][]> {
  const files: [string, string][] = [];
  for await (const { path, rawPath, stats } of walk(folder)) {
    if (stats.isDirectory()) continue;
    const file = under(folder, rawPath);
    files.push([
      path,
      stats.isFile() ? await hashOfFile(file) : sha256(`link ${await readlink(file).catch(() => '')}`),
    ]);
  }
  return files;
}

/** Of the case file and its `checks/`, `inputs/` and `hidden/`. */
export const caseDigest = (textSha256: string, filesSha256: string | null): string =>
  sha256(`${textSha256} ${filesSha256}`);

export async function statementOf(store: string, run: StoredRun): Promise<AttestedStatement> {
  const { verdict, record } = run;
  const { source, head, reviewers = [] } = record;
  await refuseAlteredPatch(run);
  if (!source)
    throw new InputError(`Run ${verdict.run} never had its source, so there is no base to attest.`);
  const decision = (await readDecisions(store, verdict.run, verdict.patch.sha256)).at(-1) ?? null;
  if (reviewers.length > 0 && !(decision && mayAccept(run, decision.reviewer)))
    throw new InputError(`The policy of this run asks for a decision by ${reviewers.join(' or ')} first.`);
  await readStoredCase(run);
  const files = await hashFiles(run.folder);
  return {
    _type: STATEMENT_TYPE,
    subject: [
      { name: 'base', digest: { sha256: source.sha256, gitCommit: source.commit } },
      { name: 'patch', digest: { sha256: verdict.patch.sha256 } },
      ...(head ? [{ name: 'head', digest: { gitCommit: head } }] : []),
      { name: 'case', digest: { sha256: caseDigest(record.case.sha256, record.case.filesSha256) } },
      { name: 'verdict', digest: { sha256: new Map(files).get('verdict.json') } },
    ],
    predicateType: PREDICATE_TYPE,
    predicate: {
      run: verdict.run,
      case: verdict.case,
      outcome: verdict.outcome,
      answers: { ...verdict.answers },
      verifier: `patchassay ${verdict.disclosure.version}`,
      verifiedAt: record.createdAt,
      decision,
      leftOut: source.leftOut ?? [],
      sourceArchive: await hashOfFile(sourceArchive(store, source.sha256)).catch(() => null),
      files,
    },
  };
}
