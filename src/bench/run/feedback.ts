import { Mutex } from 'async-mutex';
import type { Verify } from '../../agents/workspace/agent-workspace.ts';
import type { Case } from '../../case/case.ts';
import type { BenchManifest } from '../../store/bench/manifest.ts';
import { budgetOf } from '../../verify/budget.ts';
import { withVerifier } from '../../verify/verifier.ts';

// The verifier takes no empty patch.
const NO_CHANGE = Buffer.from('--- /dev/null\n+++ b/.patchassay-unchanged\n@@ -0,0 +1 @@\n+unchanged\n');

export type Scope = Parameters<Verify>[1];

/** The case with only what an agent may hear of. What is left out is never run, so no output of it exists. */
function narrowed(theCase: Case, scope: Scope): Case {
  // A maintainer's tests spell out the fix, hidden or not.
  const checks = theCase.checks.filter(
    ({ hidden, kind }) => !hidden && kind !== 'maintainer' && kind !== 'analysis',
  );
  if (scope === 'visible') return { ...theCase, checks };
  const reproducers = checks.filter(({ kind }) => kind === 'reproducer');
  const probes = reproducers.length > 0 ? [] : theCase.probes.map((probe) => ({ ...probe, benign: [] }));
  return { ...theCase, checks: reproducers, probes, fuzz: [], faults: [], compare: [] };
}

export interface Feedback {
  theCase: Case;
  grading: BenchManifest['grading'];
  /** A store that is thrown away: these runs grade nothing. */
  store: string;
  signal: AbortSignal;
}

/** Gives `work` the verifier that agents hear from. Its seed is not the grader's, so a patch cannot be fitted to that. */
export function withFeedback<T>(
  feedback: Feedback,
  scopes: Scope[],
  work: (verify: Verify) => Promise<T>,
): Promise<T> {
  const { theCase, grading, store, signal } = feedback;
  const verifiers = new Map<Scope, (patch: Uint8Array) => ReturnType<Verify>>();
  const verifying = new Mutex();
  const verify: Verify = (patch = NO_CHANGE, scope) =>
    verifying.runExclusive(async () => {
      const judge = verifiers.get(scope);
      if (!judge) throw new Error(`No verifier was opened for ${scope} checks.`);
      return judge(patch);
    });

  const open = ([scope, ...rest]: Scope[]): Promise<T> => {
    if (!scope) return work(verify);
    // An agent's patch gets no network here, whatever the grader allows it.
    const options = {
      ...grading,
      trustSetup: false,
      seed: grading.seed + 1,
      ...(scope === 'reproducers' && { inputs: 0 }),
    };
    const request = {
      case: narrowed(theCase, scope),
      origin: theCase.source,
      caveats: [],
      budget: budgetOf(options),
    };
    return withVerifier(request, { ...options, store, signal }, ({ admit }) => {
      verifiers.set(scope, async (diff) => (await admit({ name: 'patch', diff }))());
      return open(rest);
    });
  };
  return open(scopes);
}
