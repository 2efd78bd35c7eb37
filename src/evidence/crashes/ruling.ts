import { aCrash, type Crash } from '../../languages/common/crash.ts';
import { isFatal, isSameKind, rulesOf } from '../../languages/crash-kinds.ts';
import type { ChangedFile } from '../../patch/hunks.ts';
import type { Gap } from '../../verdict/verdict.ts';
import { changedFiles } from '../changed-files.ts';
import type { PatchedTree } from '../gate.ts';
import { checksSameAccess, isInPatch, mayCauseLeak, skipsRelease, usesPatchesNull } from './patch-lines.ts';
import {
  isPlaced,
  isSameBug,
  isSameLine,
  isSameMemory,
  type PlacedCrash,
  type Places,
  placesOf,
  sharesSink,
} from './places.ts';

/**
 * Whose a crash of the patched tree is.
 * - `reported`: the flaw under repair. `new`: the patch's.
 * - `old`: the base gives it for the same input.
 * - `old-refusal`: the patch refuses the input, and the base gives it whenever it refuses.
 * - `old-behind`: the base dies before it gets there, and gives it for another input.
 * - `panics-instead`: a Rust panic in place of a memory error.
 * - `unknown`: the base dies before it gets there, and nothing else tells.
 */
export type CrashRuling =
  'reported' | 'new' | 'old' | 'old-refusal' | 'old-behind' | 'panics-instead' | 'unknown';

/** What the base does with the input that crashed the patched tree, and with others. */
export interface OnBase {
  crashes: readonly Crash[];
  /** True where it ended early with no crash to show for it. */
  wasStopped?: boolean;
  /** Its crashes for other inputs. */
  elsewhere: readonly Crash[];
  /** Whether the patch turns the input away, and the base does not. */
  isNewlyRefused?(): Promise<boolean>;
  /** The same input, with the sanitizer told to go on past an error. */
  goOn?(): Promise<{ crashes: Crash[]; output: string } | undefined>;
  /** Looks harder for this crash on other inputs. */
  explore?(crash: Crash): Promise<readonly Crash[]>;
}

export interface CrashContext {
  places: Places;
  changed: ChangedFile[];
  reported: readonly Crash[];
}

export const crashContext = (patched: PatchedTree, reported: readonly Crash[]): CrashContext => ({
  places: placesOf(patched),
  changed: changedFiles(patched),
  reported,
});

/** ASan goes on only after an error in a library call, such as `memcpy`. After any other it prints this. */
const HALTED = /==\d+==ABORTING/;
const TOO_LARGE = /out-of-memory|allocation-size-too-big/;
export const NEVER_HALT = 'halt_on_error=0';

const isDeliberate = ({ tool, type }: Crash): boolean =>
  rulesOf({ tool })?.panics === true && (type === 'panic' || type === 'unwrap');

/** The base died of `died` before it could reach the place of `crash`. */
async function ruleBehind(
  { places, changed }: CrashContext,
  crash: PlacedCrash,
  died: PlacedCrash | undefined,
  base: OnBase,
): Promise<CrashRuling> {
  const isAmong = (crashes: readonly Crash[], withCaller: boolean): boolean =>
    crashes.some((known) => isSameBug(places.onBase(known), crash, withCaller));
  const further = died?.crash.tool === 'address' ? await base.goOn?.() : undefined;
  if (further && isAmong(further.crashes, false)) return 'old';
  if (skipsRelease(crash)) return 'new';
  // With no frames, a hang is known by its type alone.
  const isOld = (crashes: readonly Crash[]): boolean => isAmong(crashes, isPlaced(crash));
  if (isAmong(base.elsewhere, true) || isOld((await base.explore?.(crash.crash)) ?? [])) return 'old-behind';
  const ranToEnd =
    further && !HALTED.test(further.output) && further.crashes.every(({ tool }) => tool !== 'process');
  // A fix of the size may well leave the base's own request for that much memory.
  if (TOO_LARGE.test(crash.crash.type)) return ranToEnd ? 'new' : 'old-behind';
  // A base that runs to its end has not taken the path of refusal, where an old leak may wait.
  if (crash.crash.tool === 'leak')
    return isInPatch(crash) || mayCauseLeak(crash, changed) ? 'new' : 'unknown';
  const isThePatches =
    ranToEnd ||
    isInPatch(crash) ||
    isSameLine(died?.stack[0], crash.stack[0]) ||
    usesPatchesNull(crash, changed);
  return isThePatches ? 'new' : 'unknown';
}

export async function ruleOnCrash(context: CrashContext, found: Crash, base: OnBase): Promise<CrashRuling> {
  const { places } = context;
  const [crash, onBase] = [places.onPatched(found), base.crashes.map(places.onBase)];
  const isReported = (other: PlacedCrash): boolean =>
    context.reported.some((known) => sharesSink(places.onBase(known), other));
  const same = onBase.find((other) => isSameBug(other, crash));
  if (same) return isReported(same) ? 'reported' : 'old';
  if (isReported(crash)) return 'reported';

  const isKnown = (): boolean =>
    isPlaced(crash) &&
    base.elsewhere.map(places.onBase).some((known) => isPlaced(known) && isSameBug(known, crash));
  if (isDeliberate(found) && isKnown()) return 'old-refusal';
  const hasMemoryError = base.crashes.some(({ tool }) => tool === 'address');
  if (rulesOf(found)?.hasUncheckedCode && (hasMemoryError || checksSameAccess(crash)))
    return 'panics-instead';

  const died = onBase.find((other) => isFatal(other.crash));
  if (!died && !base.wasStopped) {
    const mayBeRefusal = found.tool === 'leak' && isKnown() && !skipsRelease(crash);
    return mayBeRefusal && (await base.isNewlyRefused?.()) ? 'old-refusal' : 'new';
  }
  // The patch has only moved the crash that this input gave.
  if (died && isSameKind(died.crash, found) && (isInPatch(crash) || isSameMemory(died, crash)))
    return isReported(died) ? 'reported' : 'old';
  return ruleBehind(context, crash, died, base);
}

/** The end of a sentence on a crash that is no fault of the patch. It claims no more than was run. */
export function excuse(ruling: CrashRuling, { type }: Crash): string {
  if (ruling === 'panics-instead')
    return ', where the base has a memory error. A panic is safe, but may not be wanted.';
  if (ruling === 'old-refusal')
    return '. The base does not for this input, but does when it refuses another.';
  if (ruling === 'old') return ', and so does the base.';
  return TOO_LARGE.test(type)
    ? '. The base dies first, and may have been about to ask for as much.'
    : '. The base dies before it gets there, and gives the same for another input.';
}

export function unknownGap(what: string, crash: Crash, onBase: readonly Crash[]): Gap {
  const died = onBase.find(isFatal);
  return {
    code: 'crash-unexplained',
    blame: 'patch',
    summary: `${what}, in code that the patch leaves alone. The base ${died ? `gives ${aCrash(died)}` : 'ends'} before it gets there, so that may be an old bug or the patch's doing.`,
    affects: crash.isUnrelated ? ['closed', 'noNewFlaw'] : ['noNewFlaw'],
    detail: crash.excerpt,
  };
}
