// Tells a patch that was cut off from one whose last hunk is only miscounted.
import { contextAround, type FilePatch, nameOf } from './file-patch.ts';
import { PatchRefusal } from './refusal.ts';
import { isBlank } from './text.ts';

const USUAL_CONTEXT = 3;

export function cutOff(file: FilePatch): PatchRefusal {
  return new PatchRefusal(
    `The patch seems to be cut off: hunk ${file.hunks.length} of ${nameOf(file)} ends early.`,
  );
}

/**
 * Judges a diff's last hunk, which matched at `start` and has `following` lines of the file after it.
 * If it is `doubtful`, only the object ids of an `index` line can tell.
 */
export function judgeEnding(
  file: FilePatch,
  start: number,
  following: string[],
): 'whole' | 'doubtful' | 'cut' {
  const hunk = file.hunks.at(-1);
  if (!hunk || !file.ending) return 'whole';
  if (file.ending === 'open-fence' && hunk.counts !== 'right') return 'cut';
  const { missing } = hunk;
  if (!missing) {
    const mayEndMidLine = file.ending === 'part-line' || file.ending === 'open-fence';
    return mayEndMidLine && hunk.lines.at(-1)?.[0] === '+' ? 'doubtful' : 'whole';
  }

  const { leading, trailing } = contextAround(hunk);
  const lostOnlyContext = missing.old === missing.new && trailing + missing.old <= USUAL_CONTEXT;
  if (trailing === 0) {
    // Trimming a patch takes blank context lines off its end.
    const lost = following.slice(0, missing.old);
    return lostOnlyContext && lost.length === missing.old && lost.every(isBlank) ? 'doubtful' : 'cut';
  }
  const fullContext = trailing >= (start === 0 ? USUAL_CONTEXT : Math.min(leading, USUAL_CONTEXT));
  const atEndOfFile = following.length === 0;
  if (!(lostOnlyContext || fullContext || atEndOfFile || file.ending === 'closed-fence')) return 'cut';
  // With every old line present, someone took out an added line by hand.
  return missing.old === 0 && !atEndOfFile ? 'whole' : 'doubtful';
}
