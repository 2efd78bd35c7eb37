import type { Place } from '../../verdict/places.ts';
import { startOf } from '../html/parts.ts';
import { type EvidenceMark, placeOfTheFix } from '../review/marks.ts';
import { hostPath, type Reviewed } from '../review/reviewed.ts';
import { inputText } from '../review/sides.ts';

const LONGEST_TEXT = 1000;

/** A finding, a gap, a lead or a mutant, as a code host shows it. */
export interface Alert {
  sort: 'finding' | 'gap' | 'lead' | 'mutant';
  kind: string;
  level: 'error' | 'warning' | 'note';
  text: string;
  /** From the repository's root. What has no line of its own stands at the fix. */
  place?: Place;
  /** The line's text, where it is known. */
  code?: string;
  /** The same in a later run, for the same problem. */
  identity: string;
}

function describe(mark: EvidenceMark): Omit<Alert, 'place'> {
  const unnumbered = (text: string): string => text.replace(/:\d+(-\d+)?/g, '');
  if ('finding' in mark) {
    const { kind, summary, check, test, replay } = mark.finding;
    const identity = JSON.stringify([check, test, inputText(mark.finding)]);
    return {
      sort: 'finding',
      kind,
      level: 'error',
      text: startOf(summary, LONGEST_TEXT) + (replay && ` To see it again: ${replay}`),
      identity,
    };
  }
  const { summary } = 'lead' in mark ? mark.lead : mark.survivor;
  const told = {
    level: 'note',
    text: startOf(summary, LONGEST_TEXT),
    identity: unnumbered(summary),
  } as const;
  return 'lead' in mark
    ? { sort: 'lead', kind: mark.lead.kind, ...told }
    : { sort: 'mutant', kind: 'survives', ...told };
}

/** The gravest first. */
export function alertsOf(reviewed: Reviewed): Alert[] {
  const { verdict, marks, files } = reviewed;
  const fix = placeOfTheFix(files) ?? (files[0] && { file: files[0].path, line: 1 });
  const at = (place: EvidenceMark['place']): Pick<Alert, 'place' | 'code'> => {
    if (!place) return {};
    const { file, line = 1 } = place;
    const code = files.find(({ path }) => path === file)?.rows.find((row) => row.line === line)?.text;
    return { place: { file: hostPath(reviewed, file), line }, code };
  };
  const marked = marks.map((mark) => ({ ...describe(mark), ...at(mark.place ?? fix) }));
  const gaps = verdict.gaps.map(
    ({ code, summary, check }): Alert => ({
      sort: 'gap',
      kind: code,
      level: 'warning',
      text: startOf(summary, LONGEST_TEXT),
      identity: check ?? summary,
      ...at(fix),
    }),
  );
  return [
    ...marked.filter(({ sort }) => sort === 'finding'),
    ...gaps,
    ...marked.filter(({ sort }) => sort !== 'finding'),
  ];
}
