import type { Lead } from '../../verdict/verdict.ts';
import { dangerOf } from '../danger-of.ts';
import { type EditedFile, introduced } from '../edits.ts';
import { leadAt } from '../place.ts';
import { quote } from '../tokens.ts';

/** Calls that are often a flaw. One that takes the place of another of its kind is not new. */
export function dangerousCalls(files: EditedFile[]): Lead[] {
  const edits = files.flatMap((file) => file.edits);
  const had = edits.flatMap(({ file, gone }) => gone.flatMap((each) => dangerOf(file.before, each) ?? []));
  const isNew = new Set(introduced(edits).map(({ fragment }) => fragment));
  const written = edits.flatMap(({ file: { after }, fresh }) =>
    fresh.flatMap((fragment) => {
      const danger = dangerOf(after, fragment);
      return danger ? [{ path: after.path, fragment, danger }] : [];
    }),
  );
  return written
    .sort((a, b) => Number(isNew.has(a.fragment)) - Number(isNew.has(b.fragment)))
    .flatMap(({ path, fragment, danger }) => {
      if (had.includes(danger)) {
        had.splice(had.indexOf(danger), 1);
        return [];
      }
      const what = `the patch adds ${quote(fragment.text)}, which ${danger.does}.`;
      return [leadAt('dangerous-call', path, fragment.line, fragment.unit, what)];
    });
}
