// Many spellings reach one file (POSIX pathname resolution), and a folder's name is a prefix of its neighbors' names.
import type { Rewrite } from './rewrite.ts';
import { insert, replaceSome } from './text.ts';

const CLIMBS = /\.\.|%2e%2e/i;
const CLIMB = /(?:(?:\.|%2e){2}(?:[/\\]|%2f|%5c))+/gi;
const ROOT_NAMES = ['public', 'out', 'static', 'root', 'dest', 'www', 'files', 'uploads'];

export const paths: Rewrite[] = [
  {
    name: 'another file outside the folder',
    weight: 3,
    when: CLIMBS,
    text: (text, { dice, dictionary }) =>
      text.replace(/(?<=(\.|%2e){2}([/\\]|%2f|%5c))(?!\.\.|%2e).*/is, () => dictionary.file(dice)),
  },
  {
    name: "a neighbor whose name starts with the folder's",
    weight: 5,
    when: CLIMBS,
    text(text, { dice, dictionary }) {
      const folder = dice.chance(0.8) ? dictionary.caseWord(dice) : dice.favor(ROOT_NAMES);
      const ending = dice.favor(['-', '-other/', '/', '-private/', '2/', '', '_old/', '.bak/', '-secret/']);
      return replaceSome(text, CLIMB, dice, (climb) => climb + folder + (folder.includes('.') ? '' : ending));
    },
  },
  {
    name: 'a path that goes down before it climbs',
    weight: 2.5,
    when: CLIMBS,
    text(text, { dice, dictionary }) {
      const folder = dice.chance(0.5) ? 'a' : dictionary.caseWord(dice);
      const lead = dice.favor([
        `${folder}/../`,
        './',
        '/',
        `/${folder}/../`,
        '//',
        `./${folder}/.././`,
        `${folder}\\..\\`,
        `${folder}//../`,
        `${folder}/`,
        '../',
      ]);
      return insert(text, text.search(CLIMBS), lead);
    },
  },
  {
    name: 'an absolute path',
    weight: 2,
    when: CLIMBS,
    text(text, { dice, dictionary }) {
      const word = dictionary.caseWord(dice);
      const root = dice.favor([
        '/',
        word.endsWith('/') ? word : `${word}/`,
        '/tmp/',
        '//',
        'file:///',
        '~/',
        'C:/',
        'C:../',
        '\\',
        '/proc/self/cwd/../',
        '/proc/self/cwd/',
      ]);
      return replaceSome(text, CLIMB, dice, () => root);
    },
  },
  {
    name: 'a path that ends as it climbs',
    weight: 0.7,
    when: CLIMBS,
    text: (text, { dice }) => text.replace(/(?<=\.\.)[/\\][^/\\]*$/, dice.favor(['', '/', '/.', ' ', ';'])),
  },
  {
    name: 'another ending of the path',
    weight: 1,
    when: /[/\\]/,
    text: (text, { dice }) =>
      text +
      dice.favor(['/', '/.', '\0.txt', '%00.txt', '.', '/a/..', '?', '?.txt', '#.txt', ';.txt', '??', '//']),
  },
];
