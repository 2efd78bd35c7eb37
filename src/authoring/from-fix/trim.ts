import { type Definition, definitionsIn } from './definitions.ts';

interface Cut {
  start: number;
  end: number;
  replacement: string;
}

/** Go refuses an import that nothing uses. */
function withoutUnusedImports(text: string, before: string): string {
  return text.replace(
    /^(?:import)?[ \t]+(?:(\w+) )?"([^"\n]+)"\r?\n/gm,
    (line, alias: string | undefined, path: string) => {
      const name = alias ?? /(\w+)(?:[/.]v\d+)?$/.exec(path.replace(/[/.]v\d+$/, ''))?.[1] ?? '';
      const isUsedIn = (code: string): boolean =>
        new RegExp(String.raw`(?<![\w./])${name}\.\w`).test(code.replace(/^\s*\/\/.*/gm, ''));
      return isUsedIn(before) && !isUsedIn(text) ? '' : line;
    },
  );
}

function cut(path: string, text: string, cuts: Cut[]): string {
  const rest = cuts
    .toSorted((a, b) => b.start - a.start)
    .reduce((kept, { start, end, replacement }) => {
      const above = kept.slice(0, start);
      return (replacement ? above : above.trimEnd()) + replacement + kept.slice(end);
    }, text);
  return path.endsWith('.go') ? withoutUnusedImports(rest, text) : rest;
}

/** The fix's copy of a test file, in which every test but `kept` is as the base has it, or is not there. */
export function keepOnly(path: string, onBase: string, fixed: string, kept: Definition): string {
  const cutsAmong = (definitions: Definition[], originals: Definition[]): Cut[] =>
    definitions.flatMap(({ name, start, end, inner }) => {
      if (start === kept.start && end === kept.end) return [];
      const namesakes = originals.filter((original) => original.name === name);
      if (start <= kept.start && kept.end <= end)
        return cutsAmong(
          inner,
          namesakes.flatMap((each) => each.inner),
        );
      const versions = namesakes.map((original) => onBase.slice(original.start, original.end));
      return versions.includes(fixed.slice(start, end))
        ? []
        : [{ start, end, replacement: versions[0] ?? '' }];
    });
  return cut(path, fixed, cutsAmong(definitionsIn(path, fixed), definitionsIn(path, onBase)));
}

/** Python needs something to stand in a class. */
export const without = (path: string, text: string, { start, end }: Definition): string =>
  cut(path, text, [{ start, end, replacement: path.endsWith('.py') ? 'pass' : '' }]);
