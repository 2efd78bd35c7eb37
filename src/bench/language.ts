import { parsedLanguageOf } from '../syntax/grammars.ts';

/** The language that most of the files are in. TypeScript counts as JavaScript, and C++ as C. */
export function mainLanguage(files: Iterable<string>): string | undefined {
  const tally = new Map<string, number>();
  for (const file of files) {
    const language = parsedLanguageOf(file)?.name;
    if (language) tally.set(language, (tally.get(language) ?? 0) + 1);
  }
  return [...tally].sort(([, a], [, b]) => b - a)[0]?.[0];
}
