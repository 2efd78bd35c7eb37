import type { Draft } from '../draft.ts';

export interface ImportOptions {
  out?: string;
  /** The items to take, of many. */
  id?: string[];
  /** Local clones. Each item gets the first that has its commit. */
  repository?: string[];
  setup?: string;
  test?: string;
  fuzzTarget?: string;
  crash?: string;
  base?: string;
  fix?: string;
  sanitizer?: string;
}

/** An option that only some formats take. */
export type Flag = Exclude<keyof ImportOptions, 'out' | 'id'>;

/** One item of another tool, as a draft. Its `id` and the comment on `checks` are added when it is written. */
export interface Imported extends Draft {
  id: string;
  /** The patch that the other tool was to judge, by its path in the case's folder. */
  patch?: string;
  /** Each thing that the case does otherwise than the other tool, or not at all. */
  differences: string[];
}

export interface Format {
  /** With its article, as in "This is not a ...". */
  name: string;
  flags: Flag[];
  /** Whether the flags describe the flaw, so that they can serve only one item. */
  isOneAtATime?: boolean;
}

export interface FileFormat extends Format {
  /** Whether the content is meant to be of this format, even if it has mistakes. */
  recognizes(data: unknown): boolean;
  /** `place` is a file, or a place in one. */
  read(data: unknown, place: string, options: ImportOptions): Promise<Imported>;
}

export interface FolderFormat extends Format {
  /** Whether a folder with these entries is meant to be one item. */
  recognizes(names: string[]): boolean;
  read(folder: string, options: ImportOptions): Promise<Imported>;
}

/** What may become a case, before it is checked. */
export interface Item {
  /** What `--id` chooses it by. A damaged item may have none. */
  name?: string;
  place: string;
  format?: Format;
  read(options: ImportOptions): Promise<Imported>;
}

/** What a path holds: one item, or a collection, whose cases each get a folder even if there is only one. */
export type Found = { one: Item } | { many: Iterable<Item> | AsyncIterable<Item> };
