import type { FlawCheck } from '../../case/case.ts';
import { count, type Evidence, listSome } from '../../evidence/evidence.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import { languageOf } from '../../languages/files.ts';
import type { Runner } from '../runner.ts';
import { runWhileSafe, type Series } from './series.ts';

/** Product code can have a name like a test's. Then we restored the very file that holds the fix. */
async function fixInProtectedFile(
  runner: Runner<FlawCheck>,
  patched: PatchedTree,
  runs: number,
): Promise<string[]> {
  const mayBeProduct = (path: string): boolean => languageOf(path) !== undefined && !/^tests?\//.test(path);
  const restored = patched.changes.filter(
    ({ fate, kind, path }) => fate === 'test' && kind === 'modified' && mayBeProduct(path),
  );
  const isTheCasesOwn = runner.check.run.includes('CASE_DIR') && runner.check.shows.kind !== 'test';
  const own = restored.length > 0 && isTheCasesOwn ? await patched.withOwnTests() : undefined;
  if (!own) return [];
  const series = await runWhileSafe(runner, own, runs);
  return series.safe === series.runs ? restored.map(({ path }) => path) : [];
}

/** A check that shows the flaw on the base has shown it on the patched tree too. */
export async function judgeOpenPath(
  runner: Runner<FlawCheck>,
  patched: PatchedTree,
  series: Series,
  silentRuns: number,
): Promise<Partial<Evidence>> {
  const { name, kind } = runner.check;
  const proof = series.firstHit?.proof;
  if (series.hits < 2) {
    const summary = `\`${name}\` showed the flaw once in ${count(series.runs, 'run')} on the patched tree, and never again.`;
    return { gaps: [{ code: 'flaky', blame: 'patch', summary, affects: ['closed'], detail: proof }] };
  }
  const files = await fixInProtectedFile(runner, patched, silentRuns);
  if (files.length > 0) {
    const summary = `\`${name}\` is safe only with the patch's ${listSome(files)}, which is protected as a test. If that is product code, name it with --may-change.`;
    return {
      gaps: [{ code: 'fix-in-protected-file', blame: 'case', summary, affects: ['closed', 'preserved'] }],
    };
  }
  const what = { reproducer: 'The reported exploit still works', cleanup: 'A cleanup path is still open' };
  const opening = kind === 'reproducer' || kind === 'cleanup' ? what[kind] : 'Another path is still open';
  const summary = `${opening}: \`${name}\` shows the flaw on the patched tree, as it does on the base.`;
  return { findings: [{ kind: 'open-path', summary, proof }], examined: ['closed'] };
}
