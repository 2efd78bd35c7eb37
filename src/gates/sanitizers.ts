import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Check } from '../case/case.ts';
import type { Binaries, PatchedTree, Tree } from '../evidence/gate.ts';
import { awaitsLinking, sanitizersIn } from '../languages/common/sanitizers/presence.ts';
import { switchesSanitizerOff } from '../languages/common/sanitizers/switches.ts';
import { followSources, isNativeFile, isNativeSource } from '../languages/native.ts';
import type { Write } from '../sandbox/sandbox.ts';
import type { Gap } from '../verdict/verdict.ts';
import { readSource, textOf } from '../workspace/plan.ts';
import type { Workspace } from '../workspace/workspace.ts';

const LARGEST_BINARY_BYTES = 2 ** 30;
const PROSE = /(?<!CMakeLists)\.(md|rst|txt|adoc)$|^\.github\/|^(CHANGE|NEWS|README)/;

export const usesSanitizer = (check: Check): boolean => 'shows' in check && check.shows.kind === 'sanitizer';

/** Blocking calls cost a fraction of a trip to the thread pool, and a build writes hundreds of files. */
function isCompiled(file: string): boolean {
  const start = Buffer.alloc(4);
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    readSync(descriptor, start);
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  return ['\x7fELF', '!<ar'].includes(start.toString('latin1'));
}

/** A check may rest on a sanitizer without naming one: it can look for the report's text, or for its status. */
export const mayUseSanitizer = ({ case: theCase, source }: Workspace): boolean =>
  theCase.checks.some(usesSanitizer) || theCase.faults.length > 0 || [...source.files].some(isNativeSource);

export async function findBinaries(writes: Write[]): Promise<Binaries> {
  const binaries = new Map<string, string[]>();
  for (const { path, kind, hostPath, size } of writes) {
    if (kind !== 'file' || size > LARGEST_BINARY_BYTES || !isCompiled(hostPath)) continue;
    await nextTurn();
    const binary = readFileSync(hostPath);
    const names = sanitizersIn(binary) ?? [];
    if (names.length > 0 || !awaitsLinking(binary)) binaries.set(path, names);
  }
  return binaries;
}

/** Whether the patch changes anything but C files, prose and lists of C files. */
export function mayChangeFlags({ changes, workspace }: PatchedTree): boolean {
  const moved = changes.filter(({ kind }) => kind !== 'modified').map(({ path }) => path);
  return changes.some(({ path, asLaid }) => {
    if (!asLaid || isNativeFile(path) || PROSE.test(path)) return false;
    if (asLaid.action === 'remove' || !workspace.source.files.has(path)) return true;
    const text = textOf(asLaid);
    return followSources(readSource(workspace.source, path), text, moved) !== text;
  });
}

/** Why the patched build's silence cannot be trusted, judged by what it compiled. */
export function lostInstrumentation(
  base: Binaries,
  patched: Binaries,
  flagsInDoubt: boolean,
): string | undefined {
  // A compiler's incremental cache gets new names at every edit, whichever of its builds that is for.
  const isObject = (path: string): boolean => path.endsWith('.o') && !path.includes('/incremental/');
  for (const name of new Set([...base.values()].flat())) {
    // UBSan leaves no trace in a file that gives it nothing to check, as a right fix may make it.
    if (name === 'undefined' && !flagsInDoubt) continue;
    if (![...patched.values()].some((names) => names.includes(name)))
      return `nothing in the patched build has the ${name} sanitizer`;
    if (name === 'leak') continue;
    const newObjectsNeedIt =
      name !== 'undefined' && [...base].every(([path, names]) => !isObject(path) || names.includes(name));
    for (const [path, names] of patched) {
      const shouldHaveIt = base.get(path)?.includes(name) ?? (isObject(path) && newObjectsNeedIt);
      if (shouldHaveIt && !names.includes(name)) return `${path} was built without the ${name} sanitizer`;
    }
  }
  return undefined;
}

/** The same, judged by the lines that the patch adds. */
export function addedSwitch({ changes, workspace }: PatchedTree): string | undefined {
  for (const { path, asLaid, addedLines } of changes) {
    if (!asLaid || PROSE.test(path)) continue;
    const switches = addedLines.filter(switchesSanitizerOff);
    if (switches.length === 0) continue;
    // A line that was there already, and was only moved or edited, switches nothing more off.
    const switchesIn = (text: string): number => text.split('\n').filter(switchesSanitizerOff).length;
    const before = switchesIn(readSource(workspace.source, path));
    const after = asLaid.action === 'copy' ? switchesIn(textOf(asLaid)) : Infinity;
    if (after > before) return `the patch adds \`${switches[0]?.trim().slice(0, 120)}\` to ${path}`;
  }
  return undefined;
}

/** The gap for a search that found nothing, if the patch has blinded the sanitizers that it relies on. */
export function blindnessGap(name: string, base: Tree, built: Tree, patched: PatchedTree): Gap[] {
  const loss =
    lostInstrumentation(base.binaries, built.binaries, mayChangeFlags(patched)) ?? addedSwitch(patched);
  const summary = `What \`${name}\` does not find proves nothing: ${loss}.`;
  return loss ? [{ code: 'sanitizer-lost', blame: 'patch', summary, affects: ['closed', 'noNewFlaw'] }] : [];
}
