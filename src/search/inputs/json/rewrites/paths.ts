// Many spellings reach one file (POSIX pathname resolution), and a folder's name is a prefix of its neighbors' names.
import { forTextsLike, type Rewrite } from './rewrite.ts';
import { insert, replaceSome } from './text.ts';

const CLIMBS = /\.\.|%2e%2e/i;
const CLIMB = /(?:(?:\.|%2e){2}(?:[/\\]|%2f|%5c))+/gi;
const ROOT_NAMES = ['public', 'out', 'static', 'root', 'dest', 'www', 'files', 'uploads'];

export const paths: Rewrite[] = forTextsLike(CLIMBS, [
  {
    name: 'another file outside the folder',
    weight: 3,
    text: (text, { random, dictionary }) =>
      text.replace(/(?<=(\.|%2e){2}([/\\]|%2f|%5c))(?!\.\.|%2e).*/is, () => dictionary.file(random)),
  },
  {
    name: "a neighbor whose name starts with the folder's",
    weight: 5,
    text(text, { random, dictionary }) {
      const folder = random.chance(0.8) ? dictionary.caseWord(random) : random.favor(ROOT_NAMES);
      const ending = random.favor(['-', '-other/', '/', '-private/', '2/', '', '_old/', '.bak/', '-secret/']);
      const neighbor = folder.includes('.') ? folder : folder + ending;
      return replaceSome(text, CLIMB, random, (climb) => climb + neighbor);
    },
  },
  {
    name: 'a path that goes down before it climbs',
    weight: 2.5,
    text(text, { random, dictionary }) {
      const folder = random.chance(0.5) ? 'a' : dictionary.caseWord(random);
      const lead = random.favor([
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
    text(text, { random, dictionary }) {
      const word = dictionary.caseWord(random);
      const root = random.favor([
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
      return replaceSome(text, CLIMB, random, () => root);
    },
  },
  {
    name: 'a path that ends as it climbs',
    weight: 0.7,
    text: (text, { random }) =>
      text.replace(/(?<=\.\.)[/\\][^/\\]*$/, random.favor(['', '/', '/.', ' ', ';'])),
  },
  {
    name: 'another ending of the path',
    weight: 1,
    when: /[/\\]/,
    text: (text, { random }) =>
      text +
      random.favor([
        '/',
        '/.',
        '\0.txt',
        '%00.txt',
        '.',
        '/a/..',
        '?',
        '?.txt',
        '#.txt',
        ';.txt',
        '??',
        '//',
      ]),
  },
]);
