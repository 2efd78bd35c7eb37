import type { Case } from '../case/case.ts';
import { intendedKeys } from '../store/intended.ts';
import { newRunId, type RunRecord, saveRun } from '../store/runs.ts';
import { sourceArchive } from '../store/store.ts';
import type { Disclosure, Verdict } from '../verdict/verdict.ts';
import { sha256 } from '../workspace/cache.ts';
import { inCheckout } from '../workspace/case-files.ts';
import type { Candidate } from '../workspace/patch-input.ts';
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
    toolchains: workspace ? await toolchainVersions(workspace.sandbox, workspace) : {},
  };
}

function describeSource({ origin, source, leftOut }: Workspace): RunRecord['source'] {
  const common = { kind: origin.kind, sha256: source.sha256, subfolder: subfolderOf(origin), leftOut };
  if (origin.kind === 'git') return { ...common, location: origin.repository, commit: origin.rev };
  return { ...common, location: origin.kind === 'folder' ? origin.path : origin.url };
}

/** Concludes, stores the run and announces it. `diff` is missing if the patch could not be fetched. */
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

  // A published package can be fetched again. A folder changes and a commit can be pruned.
  if (workspace && workspace.origin.kind !== 'package' && verdict.findings.length > 0) {
    await archiveSource(workspace.source, sourceArchive(store, workspace.source.sha256));
  }
  const caseFiles = workspace?.caseFiles.withHidden;
  const folder = await saveRun(store, {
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
      },
      source: workspace ? describeSource(workspace) : null,
      options: {
        mayChange: options.mayChange ?? [],
        trustSetup: options.trustSetup ?? false,
        installLocked: options.installLocked,
        claim,
      },
    },
  });
  options.onEvent?.({ type: 'verdict', verdict, folder });
  return verdict;
}
