import { diffArrays } from 'diff';
import { type FilePatch, nameOf } from '../../patch/file-patch.ts';
import { readableFiles } from '../../patch/read-patch.ts';
import { decodeSource } from '../../patch/source-text.ts';
import { unpack } from '../../patch/unpack.ts';
import type { ChangedText, StoredChange } from '../../store/change.ts';

// Past this, a file is shown as removed and written anew.
const MOST_EDITS = 6000;

export interface DiffRow {
  /** `gap` stands for lines that are not known. */
  kind: 'same' | 'add' | 'del' | 'gap';
  text: string;
  /** Its line in the base, and in the patched tree. */
  old?: number;
  line?: number;
}

export interface FileDiff extends Pick<ChangedText, 'path' | 'kind' | 'role'> {
  rows: DiffRow[];
  /** Says what the rows cannot. */
  note?: string;
}

export const isChanged = ({ kind }: DiffRow): boolean => kind === 'add' || kind === 'del';

type SignedLine = [kind: DiffRow['kind'], text: string];

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function numbered(lines: SignedLine[], firstOld = 1, firstNew = 1): DiffRow[] {
  let [old, line] = [firstOld, firstNew];
  return lines.map(([kind, text]) => ({
    kind,
    text: text.replace(/\r?\n$/, ''),
    old: kind === 'add' ? undefined : old++,
    line: kind === 'del' ? undefined : line++,
  }));
}

function rowsBetween(before: string, after: string): DiffRow[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const parts = (old.length * fresh.length > 0 && diffArrays(old, fresh, { maxEditLength: MOST_EDITS })) || [
    { value: old, added: false, removed: true },
    { value: fresh, added: true, removed: false },
  ];
  return numbered(
    parts.flatMap(({ value, added, removed }) =>
      value.map((text): SignedLine => [added ? 'add' : removed ? 'del' : 'same', text]),
    ),
  );
}

/** For source that the patch carries as binary data. A delta does not say on which lines its pieces land. */
function rowsOfBinary(file: FilePatch): DiffRow[] {
  const source = file.binary && unpack(nameOf(file), file.binary.lines);
  if (!source) return [];
  const added = linesOf(source.text).map((text): SignedLine => ['add', text]);
  return numbered(added).map((row) => (source.isWhole ? row : { ...row, line: undefined }));
}

function rowsOfHunks(file: FilePatch): DiffRow[] {
  if (file.binary) return rowsOfBinary(file);
  let shift = 0;
  return file.hunks.flatMap(({ lines, start = 0 }) => {
    const kinds = { '+': 'add', '-': 'del', ' ': 'same' } as const;
    const signed = lines.map(
      (line): SignedLine => [kinds[line[0] as '+'], decodeSource(Buffer.from(line, 'latin1')).slice(1)],
    );
    const rows = numbered(signed, start + 1, start + 1 + shift);
    shift += rows.filter(({ line }) => line).length - rows.filter(({ old }) => old).length;
    return [{ kind: 'gap', text: '' } as const, ...rows];
  });
}

function noteOn(
  { before = '', after = '' }: Partial<ChangedText>,
  written: FilePatch[],
  rows: DiffRow[],
): string | undefined {
  const { oldMode, newMode, binary } = written.at(-1) ?? {};
  const hasCrlf = (text: string): boolean => text.includes('\r\n');
  const notes = [
    binary && (rows.length > 0 ? 'Git does not show this file as text.' : 'A binary file.'),
    newMode === 'symlink' && 'A symbolic link.',
    newMode === 'executable' && oldMode !== newMode && 'It becomes executable.',
    oldMode === 'executable' && newMode === 'file' && 'It is no longer executable.',
    before && after && hasCrlf(before) !== hasCrlf(after) && 'Its line ends change.',
    after && !after.endsWith('\n') && before.endsWith('\n') && 'It loses its last line end.',
  ];
  return notes.filter(Boolean).join(' ') || undefined;
}

/** From the files as they were really patched. What the run did not keep comes from the patch as it was written. */
export function fileDiffs(change: StoredChange | undefined, patch: Uint8Array): FileDiff[] {
  const written = readableFiles(patch);
  if (!change)
    return written.map((file) => {
      const kind = file.from === null ? 'added' : file.to === null ? 'deleted' : 'modified';
      const rows = rowsOfHunks(file);
      return { path: nameOf(file), kind, role: 'code', rows, note: noteOn({}, [file], rows) };
    });
  return change.files.map((file) => {
    const { path, kind, role, before, after } = file;
    if (kind === 'kept')
      return { path, kind, role, rows: numbered(linesOf(after ?? '').map((text) => ['same', text])) };
    const exact = written.filter((each) => nameOf(each) === path);
    const own = exact.length > 0 ? exact : written.filter((each) => path.endsWith(`/${nameOf(each)}`));
    const rows =
      before === undefined || after === undefined ? own.flatMap(rowsOfHunks) : rowsBetween(before, after);
    return { path, kind, role, rows, note: noteOn(file, own, rows) };
  });
}
