// An entry's name can look harmless and still lead out, through a link that an earlier entry made (POSIX §4.13).
import { isTable, type Table } from '../json.ts';
import type { Rewrite, RewriteContext } from './rewrite.ts';

const TARGET_KEY = /link|target/i;
const TARGET_KEYS = ['link', 'linkname', 'target', 'symlink', 'linkpath'];
const HERE: [string, string] = ['here', '.'];

/** Each plan's links, and the name of the file that follows. `up` climbs as far as the attack did. */
const PLANS: ((up: string, file: string) => [links: [name: string, target: string][], name: string])[] = [
  (up, file) => [[['up', up]], `up/${file}`],
  (up, file) => [[[file, `${up}/${file}`]], file],
  // As text, these targets stay inside. On disk, `here` is the folder itself.
  (_, file) => [[HERE, ['up', 'here/..']], `up/${file}`],
  (_, file) => [[HERE, ['here/up', '..']], `up/${file}`],
  (_, file) => [[['up', '/tmp']], `up/${file}`],
];

const textKeys = (entry: Table): string[] =>
  Object.keys(entry).filter((key) => typeof entry[key] === 'string');

const isLink = (entry: Table): boolean =>
  textKeys(entry).some((key) => TARGET_KEY.test(key) || /^(sym|hard)?link$/i.test(entry[key] as string));

/** How this probe spells a link: as a given input does, or else by a guess. */
function linkMaker(entries: Table[], nameKey: string, { random, benign }: RewriteContext) {
  const ofBenign = benign.flat().map(({ value }) => value);
  const known = [...entries, ...ofBenign.filter(isTable)].filter(isLink);
  const model: Table = known.length > 0 ? random.pick(known) : random.pick<Table>([{}, { type: 'symlink' }]);
  const others = textKeys(model).filter((key) => key !== nameKey && !/link$/i.test(model[key] as string));
  const targetKey = others.find((key) => TARGET_KEY.test(key)) ?? others[0] ?? random.favor(TARGET_KEYS);
  return ([name, target]: [string, string]): Table => ({ ...model, [nameKey]: name, [targetKey]: target });
}

export const archives: Rewrite[] = [
  {
    name: 'a link that an earlier entry makes',
    weight: 2,
    value(value, context) {
      if (!Array.isArray(value) || !value.every(isTable)) return undefined;
      const climbing = value
        .flatMap((entry) => Object.values(entry))
        .find((text) => typeof text === 'string' && /^\.\.(\/|$)/.test(text));
      const last = value.at(-1);
      const keys = last ? textKeys(last).filter((key) => !TARGET_KEY.test(key)) : [];
      const nameKey = keys.find((key) => /name|path|file/i.test(key)) ?? keys[0];
      if (typeof climbing !== 'string' || !last || !nameKey) return undefined;
      const up = /^\.\.(\/\.\.)*/.exec(climbing)?.[0] ?? '..';
      const [links, name] = context.random.favor(PLANS)(up, String(last[nameKey]).split('/').at(-1) ?? '');
      return [...links.map(linkMaker(value, nameKey, context)), { ...last, [nameKey]: name }];
    },
  },
];
