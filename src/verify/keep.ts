import { join } from 'node:path';
import type { Case } from '../case/case.ts';
import { intendedKeys } from '../store/intended.ts';
import { holdRun, type NewRun, newRunId, type RunRecord, saveRun } from '../store/runs.ts';
import { createStore, sourceArchive } from '../store/store.ts';
import type { Disclosure, Verdict } from '../verdict/verdict.ts';
import { hashOfFile, sha256 } from '../workspace/cache.ts';
import { inCheckout } from '../workspace/case-files.ts';
import type { Candidate } from '../workspace/patch-input.ts';
import type { Snapshot } from '../workspace/snapshot.ts';
import { archiveSource } from '../workspace/source-archive.ts';
import { toolchainVersions } from '../workspace/toolchain-versions.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { authorship, subfolderOf } from './authorship.ts';
import { budgetOf, sharersOf } from './budget.ts';
import type { Examination } from './examine.ts';
import type { VerifyOptions } from './options.ts';
import type { Request } from './request.ts';
import { VERSION } from './version.ts';
import { writeVerdict } from './write-verdict.ts';

export interface Keeping extends Pick<Request, 'case' | 'claim' | 'caveats' | 'policy' | 'leads'> {
  store: string;
  options: VerifyOptions;
  /** Missing when there was no sandbox or no source. */
  workspace?: Workspace;
}

function searchLimits(options: VerifyOptions, subject: Case): Record<string, number> {
  const budget = budgetOf(options);
  if (sharersOf(budget, subject) === 0) return {};
  const { ms, inputs } = budget;
  return Object.fromEntries(Object.entries({ budgetMs: ms, inputs }).filter(([, limit]) => limit < Infinity));
}

async function disclose({ case: subject, options, workspace }: Keeping): Promise<Disclosure> {
  return {
    version: VERSION,
    sandbox: workspace?.sandbox.name ?? 'none',
    isolation: workspace?.sandbox.isolation ?? {},
    seed: options.seed ?? 1,
    limits: { ...subject.limits, ...searchLimits(options, subject) },
    // Asking for them takes room on the disk, and they are not worth the verdict.
    toolchains: workspace ? await toolchainVersions(workspace.sandbox, workspace).catch(() => ({})) : {},
  };
}

function describeSource({ origin, source, leftOut }: Workspace): RunRecord['source'] {
  const common = { kind: origin.kind, sha256: source.sha256, subfolder: subfolderOf(origin), leftOut };
  if (origin.kind === 'git') return { ...common, location: origin.repository, commit: origin.rev };
  return { ...common, location: origin.kind === 'folder' ? origin.path : origin.url };
}

async function hashEach({ folder, files }: Snapshot): Promise<Record<string, string>> {
  const hashes: [string, string][] = [];
  // A name that is not UTF-8 cannot be opened by its text.
  for (const path of [...files].filter((each) => !each.includes('\ufffd')))
    hashes.push([path, await hashOfFile(join(folder, path))]);
  return Object.fromEntries(hashes);
}

async function storeRun({ store, workspace }: Keeping, run: NewRun): Promise<string> {
  await createStore(store);
  // A published package can be fetched again. A folder changes and a commit can be pruned.
  if (workspace && workspace.origin.kind !== 'package' && run.verdict.findings.length > 0)
    await archiveSource(workspace.source, sourceArchive(store, workspace.source.sha256));
  return saveRun(store, run);
}

/** Takes out of the verdict all that points into its folder, and says why. */
function markUnstored(verdict: Verdict, store: string, error: NodeJS.ErrnoException): void {
  for (const finding of verdict.findings) finding.replay = '';
  for (const item of [...verdict.findings, ...verdict.gaps]) delete item.log;
  // The system's tar gives a status for a code.
  const cause = typeof error.code === 'string' ? error.code : 'its source could not be archived';
  verdict.notStored = `This run was not stored in ${store} (${cause}), so it has no logs and cannot be replayed. Free some space, or set PATCHASSAY_STORE to a folder that you can write.`;
}

/** Concludes, stores the run if it can, and announces it. `diff` is missing if the patch could not be fetched. */
export async function keep(
  keeping: Keeping,
  candidate: Candidate,
  diff: Uint8Array | undefined,
  examination: Examination,
): Promise<Verdict> {
  const { case: subject, store, options, workspace, claim, caveats, policy, leads = [] } = keeping;
  const patch = { name: candidate.name, sha256: sha256(diff ?? '') };
  const heading = {
    run: newRunId(),
    case: subject,
    patch,
    require: options.require ?? [],
    caveats,
    leads,
    policy,
    intended: new Set([...(policy?.intended ?? []), ...(await intendedKeys(store))]),
    hasNoCase: claim !== undefined,
    disclosure: await disclose(keeping),
  };
  const { verdict, logs, hiddenUntested } = writeVerdict(heading, examination);

  const caseFiles = workspace?.caseFiles.withHidden;
  const run: NewRun = {
    verdict,
    logs,
    diff,
    caseText: subject.text,
    caseFolder: caseFiles?.folder,
    policyText: policy?.text,
    change: examination.change,
    record: {
      ...(await authorship(candidate, diff)),
      ...(options.author && { author: options.author }),
      reviewers: policy?.require.reviewer,
      hiddenUntested,
      case: {
        file: inCheckout(subject, subject.file),
        sha256: sha256(subject.text),
        filesSha256: caseFiles?.sha256 ?? null,
        files: caseFiles && (await hashEach(caseFiles)),
      },
      source: workspace ? describeSource(workspace) : null,
      options: {
        mayChange: options.mayChange ?? [],
        trustSetup: options.trustSetup ?? false,
        installLocked: options.installLocked,
        claim,
      },
    },
  };
  const folder = await storeRun(keeping, run).catch((error: NodeJS.ErrnoException) => {
    markUnstored(verdict, store, error);
    holdRun(run);
    return '';
  });
  options.onEvent?.({ type: 'verdict', verdict, folder });
  return verdict;
}
