import wrapAnsi from 'wrap-ansi';
import { Document, isCollection, isPair, isScalar, isSeq, type Node, visit } from 'yaml';

export interface DraftFile {
  content: string | Uint8Array;
  executable?: boolean;
}

/** `git` is a URL or an absolute path. */
export type GitSource = { git: string; rev: string };

/** A case that is not yet written. */
export interface Draft {
  /** The case file's keys after `version`, in order. Those with no value are left out. */
  fields: { source: GitSource; [key: string]: unknown };
  /** What stands above a key or a list's item, by its path, such as `source` or `checks.0.shows`. */
  comments: Record<string, string>;
  /** The other files, by their paths in the case's folder. */
  files: Map<string, DraftFile>;
}

const COMMENT_WIDTH = 100;
const MOST_ID_CHARACTERS = 64;

/** Anyone's text, with nothing in it that could end a line or steer a terminal. */
export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();

/** Text made fit for `id`, and so for a folder's name. */
export function asId(text: string): string {
  const id = text.replace(/[^\w.-]+/g, '-').slice(0, MOST_ID_CHARACTERS);
  return id.replace(/^[.-]+|[.-]+$/g, '') || 'case';
}

const wrap = (comment: string): string => wrapAnsi(oneLine(comment), COMMENT_WIDTH - 1).replace(/^/gm, ' ');

function nodeAt(document: Document, path: string[]): Node | undefined {
  const parent = document.getIn(path.slice(0, -1), true);
  if (!isCollection(parent)) return undefined;
  if (isSeq(parent)) return parent.items[Number(path.at(-1))] as Node | undefined;
  const keys = parent.items.map((item) => (isPair(item) ? item.key : undefined));
  return keys.filter(isScalar).find(({ value }) => value === path.at(-1));
}

const isGiven = (value: unknown): boolean =>
  value !== undefined && (typeof value !== 'object' || Object.keys(value ?? {}).length > 0);

/** The text of a draft's case file. */
export function caseText({ fields, comments }: { fields: object; comments: Draft['comments'] }): string {
  const given = Object.entries(fields).filter(([, value]) => isGiven(value));
  const document = new Document(Object.fromEntries(given), { aliasDuplicateObjects: false });
  for (const [place, comment] of Object.entries(comments)) {
    const path = place.split('.');
    const node = nodeAt(document, path);
    if (node)
      Object.assign(node, {
        commentBefore: wrap(comment),
        spaceBefore: path.length === 1 && place !== given[0]?.[0],
      });
  }
  // A block scalar cannot hold every run of blanks.
  visit(document, {
    Scalar(_key, node) {
      if (/[ \t]\n|\n[ \t\n]|^\s/.test(String(node.value))) node.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}
