/** A word, or an escape such as `\n`, whose letter is no part of the word after it. */
const WORD = /\\[nrt]|\w+/g;

export const wordsIn = (text: string): string[] => [
  ...(text.match(WORD) ?? []),
  ...(text.match(/(?<=\\)\w+/g) ?? []),
];

/** Such as `find_user` or `TokenJar`, which cannot be mistaken for English. */
export const isCompound = (name: string): boolean => /_|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}/.test(name);

export const replaceWords = (
  text: string,
  replace: (word: string, at: number) => string | undefined,
): string => text.replace(WORD, (word, at: number) => replace(word, at) ?? word);
