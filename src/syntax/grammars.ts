// Apart from the parsers, so that asking about a file loads no native code.
import { extname } from 'node:path';

export type Language = 'javascript' | 'python' | 'go' | 'rust' | 'java' | 'c';

const GRAMMARS: [Language, grammar: string, extensions: string][] = [
  ['javascript', 'JavaScript', 'js cjs mjs jsx'],
  ['javascript', 'TypeScript', 'ts cts mts'],
  ['javascript', 'Tsx', 'tsx'],
  ['python', 'python', 'py'],
  ['go', 'go', 'go'],
  ['rust', 'rust', 'rs'],
  ['java', 'java', 'java'],
  ['c', 'c', 'c'],
  ['c', 'cpp', 'h cc cpp cxx hh hpp'],
];

const rowOf = (path: string) =>
  GRAMMARS.find(([, , extensions]) => extensions.split(' ').includes(extname(path).slice(1)));

export const grammarOf = (path: string): string | undefined => rowOf(path)?.[1];

/** TypeScript counts as JavaScript, and C++ as C. */
export const languageOf = (path: string): Language | undefined => rowOf(path)?.[0];
