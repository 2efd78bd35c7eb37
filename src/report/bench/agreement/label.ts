import type { Answer, Question } from '../../../verdict/verdict.ts';

export const QUESTIONS: Question[] = ['closed', 'preserved', 'noNewFlaw'];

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
