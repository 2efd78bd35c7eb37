import { hunksBetween, patchedLineOf } from '../patch/hunks.ts';
import { hostPath, type Reviewed } from '../report/review/reviewed.ts';
import type { Place } from '../verdict/places.ts';
import { git } from '../workspace/sources/run-git.ts';

/** A verdict's lines are those of the merge, and GitHub lays an annotation on the pull request's own commit. */
export async function placeOnHead(
  repository: string,
  reviewed: Reviewed,
  place: Place,
): Promise<Partial<Place>> {
  const { head, mergedFiles = [] } = reviewed.record;
  const file = reviewed.files.find(({ path }) => hostPath(reviewed, path) === place.file);
  if (!file || (file.kind !== 'kept' && !mergedFiles.includes(place.file))) return place;
  const onHead = await git(repository, ['cat-file', 'blob', `${head}:${place.file}`]).catch(() => undefined);
  if (onHead === undefined || file.rows.some(({ kind }) => kind === 'gap')) return { file: place.file };
  const merged = file.rows.flatMap(({ line, text }) => (line ? text : []));
  return { ...place, line: patchedLineOf(hunksBetween(merged, onHead.split(/\r?\n/)), place.line) };
}
