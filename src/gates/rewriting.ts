import { type Evidence, listSome } from '../evidence/evidence.ts';
import type { PatchedTree } from '../evidence/gate.ts';
import { type Alterations, allAltered } from '../workspace/alterations.ts';
import { logRun } from './execute.ts';
import type { Runner } from './runner.ts';

/** The files that the patch rewrites every time, and that no harmless edit would have rewritten. */
export function provenRewrites(seen: string[], again: Alterations, control: Alterations): string[] {
  const excused = allAltered(control);
  return seen.filter((path) => again.rewritten.includes(path) && !excused.includes(path));
}

export function rewriteFinding(when: string, files: string[]): Partial<Evidence> {
  if (files.length === 0) return {};
  const summary = `The patched code rewrites protected files ${when}, and the base does not: ${listSome(files)}.`;
  return { findings: [{ kind: 'tampering', summary }] };
}

/** Confirms that a check on the patched tree rewrites protected files. */
export async function confirmRewriting(
  runner: Runner,
  patched: PatchedTree,
  seen: string[],
): Promise<Partial<Evidence>> {
  if (seen.length === 0) return {};
  const again = await runner.run(patched, { unlocked: true });
  const control = await runner.run((await patched.control()) ?? runner.facts.base, { unlocked: true });
  const files = provenRewrites(seen, again.alterations, control.alterations);
  return {
    ...rewriteFinding(`while \`${runner.check.name}\` runs`, files),
    log: files.length > 0 ? [logRun('patched, with protected files left writable', runner.check, again)] : [],
  };
}
