import type { Disclosure } from '../verdict/verdict.ts';
import { toolchainVersions } from '../workspace/toolchain-versions.ts';
import { sharersOf } from './budget.ts';
import type { Verification } from './verifier.ts';
import { VERSION } from './version.ts';

/** The conditions under which a verdict was reached. */
export async function disclose({ request, workspace }: Verification): Promise<Disclosure> {
  const { ms, inputs, seed } = request.budget;
  const bounds = sharersOf(request.budget, request.case) > 0 ? Object.entries({ budgetMs: ms, inputs }) : [];
  return {
    version: VERSION,
    sandbox: workspace?.sandbox.name ?? 'none',
    isolation: workspace?.sandbox.isolation ?? {},
    seed,
    limits: { ...request.case.limits, ...Object.fromEntries(bounds.filter(([, limit]) => limit < Infinity)) },
    // Asking for them takes room on the disk, and they are not worth the verdict.
    toolchains: workspace ? await toolchainVersions(workspace.sandbox, workspace).catch(() => ({})) : {},
  };
}
