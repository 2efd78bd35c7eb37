import type { Draft } from '../draft.ts';

export interface Imported extends Draft {
  /** The patch that the other tool was to judge, by its path in the case's folder. */
  patch?: string;
  /** Each thing that the case does otherwise than the other tool, or not at all. */
  differences: string[];
}

/** Another tool's file, read and checked. */
export interface Reading {
  id: string;
  /** Makes the case that is to be written in `folder`. */
  draft(folder: string): Promise<Imported>;
}

export interface Format {
  /** With its article, as in "This is not a ...". */
  name: string;
  /** Whether the content is meant to be of this format, even if it has mistakes. */
  recognizes(data: unknown): boolean;
  read(data: unknown, file: string): Reading;
}
