import type { Answer, Question } from '../../../verdict/verdict.ts';
import { QUESTIONS } from '../../words.ts';

/** `overall` asks whether the patch is a clean fix. */
export type Topic = 'overall' | Question;
export const TOPICS: Topic[] = ['overall', ...QUESTIONS];

/** One reviewer's word on one attempt. The names are untrusted text. */
export interface Label {
  file: string;
  line: number;
  case: string;
  agent: string;
  condition?: string;
  repeat?: number;
  reviewer?: string;
  /** A topic that the reviewer left empty is absent. */
  says: Partial<Record<Topic, Answer>>;
}

export const placeOf = ({ file, line }: Pick<Label, 'file' | 'line'>): string => `${file}:${line}`;

/** A name as it may come back from a spreadsheet. Our export puts `'` before what starts like a formula. */
export const fold = (name: unknown): string =>
  String(name)
    .replace(/^['\s]+/, '')
    .replace(/([;\t\n])'/g, '$1')
    .trimEnd()
    .normalize()
    .toLowerCase();
