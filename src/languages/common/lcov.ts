import type { Stretch } from './meter.ts';
import { linesOf } from './reports/lines.ts';

/** Reads LCOV's trace files: `SF:path`, and then `DA:line,count` for each line of code. */
export function* readLcov(report: string): Iterable<Stretch> {
  let file: string | undefined;
  for (const { text } of linesOf(report)) {
    if (text.startsWith('SF:')) file = text.slice('SF:'.length);
    else if (text === 'end_of_record') file = undefined;
    const line = Number(/^DA:(\d{1,9}),[1-9]/.exec(text)?.[1]);
    if (file !== undefined && line) yield { file, first: line, last: line };
  }
}
