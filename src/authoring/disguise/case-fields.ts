import { replaceAdvisoryIds } from '../../case/advisory-ids.ts';
import type { Case } from '../../case/case.ts';
import { readValues } from '../../case/yaml-values.ts';
import { withPlainLines } from '../../verdict/input-text.ts';
import { type Renames, renameCompounds, renameProse } from './rewrite.ts';
import type { Text } from './texts.ts';

export const SOURCE_FOLDER = 'project';

type Fields = Record<string, unknown>;

/** These may name the project's code. */
const COMMAND_KEYS = 'setup build test run ready reset target shows reached mayChange protect'.split(' ');
/** These are given to the project, at any depth. */
const DATA_KEYS = ['env', 'attacks', 'benign', 'matrix', 'options'];

/** The reader gives every scalar as text, and these would be written back in quotes. */
const unquoted = (text: string): unknown =>
  /^(true|false|0|[1-9]\d{0,8})$/.test(text) ? JSON.parse(text) : text;

function mapStrings(
  value: unknown,
  change: (text: string, kind: 'command' | 'data') => string,
  kind?: 'command' | 'data',
): unknown {
  if (typeof value === 'string')
    return kind === 'data' ? change(value, kind) : unquoted(kind ? change(value, kind) : value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change, kind));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    if (kind === 'data') return [change(key, kind), mapStrings(inner, change, kind)];
    const own = DATA_KEYS.includes(key) ? 'data' : COMMAND_KEYS.includes(key) ? 'command' : kind;
    return [key, mapStrings(inner, change, own)];
  });
  return Object.fromEntries(entries);
}

const fieldsOf = ({ text, file }: Case): Fields => readValues(withPlainLines(text), file).value as Fields;

/** The commands and the data in the case file. */
export function textsOfCase(theCase: Case): Text[] {
  const texts: Text[] = [];
  mapStrings(fieldsOf(theCase), (content, kind) => {
    texts.push({ path: '', place: 'case', kind, content });
    return content;
  });
  return texts;
}

const MARK = '\0';

export function withoutAdvisoryIds(text: string): string {
  return replaceAdvisoryIds(text.replaceAll(MARK, ''), MARK)
    .replace(/https?:\/\/[^\s)>\]]+/g, (link) => (link.includes(MARK) ? MARK : link))
    .replace(/\[([^\]\n]*)\]\(\0\)/g, '$1')
    .replace(/^(#* *)\0(?:[,/ ]+\0)*(?::| -) +| ?[([]\0(?:[,/ ]+\0)*[)\]]/gm, '$1')
    .replaceAll(MARK, '[advisory]');
}

interface Copy {
  id: string;
  report?: string;
  /** Each patch's new path, by its old path or URL. */
  patches: Map<string, string>;
}

export function renameFields(theCase: Case, renames: Renames, { id, report, patches }: Copy): Fields {
  const fields = mapStrings(fieldsOf(theCase), (text, kind) =>
    kind === 'command' ? renameCompounds(text, renames) : text,
  ) as Fields;
  const { title, reference, firstFix, known, image } = theCase;
  return {
    ...fields,
    id,
    title: title && renameProse(withoutAdvisoryIds(title), renames),
    report,
    source: SOURCE_FOLDER,
    ...(image &&
      image.transport !== 'docker' && {
        image: { from: `${image.transport}:${image.location}`, tree: image.tree },
      }),
    reference: reference && patches.get(reference),
    firstFix: firstFix && patches.get(firstFix),
    known: known.map(({ patch, expect }) => ({
      patch: patches.get(patch),
      expect: expect.length === 1 ? expect[0] : expect,
    })),
  };
}
