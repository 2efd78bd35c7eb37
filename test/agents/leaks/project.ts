import type { Files } from '../../support/cases.ts';

export const BASE = `// Sets a value deep inside an object.
function setDeep(target, path, value) {
  const keys = String(path).split('.');
  const last = keys.pop();
  for (const key of keys) target = target[key] ??= {};
  target[last] = value;
}
module.exports = setDeep;
`;

export const FIX = `  const forbidden = new Set(['__proto__', 'constructor']);
  const offender = keys.find((key) => forbidden.has(key));
  if (offender) throw new RangeError('MARKED-REFERENCE ' + offender);
`;

export const FIXED = BASE.replace('  const last', `${FIX}  const last`);

export const PROJECT: Files = {
  'project/set-deep.js': BASE,
  'project/package.json': JSON.stringify({
    name: 'set-deep',
    version: '1.2.0',
    repository: { url: 'git+https://git.example/ann/set-deep.git' },
  }),
  'project/README.md': 'See [the old flaw](https://git.example/ann/set-deep/pull/3).\n',
};
