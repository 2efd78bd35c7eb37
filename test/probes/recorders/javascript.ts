// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are code.
import { resolve } from 'node:path';
import type { RecorderRow } from '../../support/recording.ts';

export const withPackages = (folder: string, command: string) =>
  `ln -s ${resolve(folder, 'node_modules')} node_modules && PATH=$PWD/node_modules/.bin:$PATH && ${command}`;

const NAMES = '{ Page, later, outer, take, unchanged }';

/** `<: type>` is there only in TypeScript. */
const LIBRARY = `
function wrap(text<: string>) {
  if (text === 'refused') throw new Error('No.'); // CHANGED
  return \`<\${text}>\`;
}
const outer = (text<: string>) => wrap(text);
const unchanged = (text<: string>) => text;
const take = (texts<: string[]>) => wrap(texts.pop() ?? '');
async function later(text<: string>) {
  await new Promise((resolve) => setTimeout(resolve));
  return wrap(text);
}
class Base {
  text = '';
  render() { return wrap(this.text); }
}
class Page extends Base {
  #title = '';
  constructor(text = '') { super(); this.text = text; }
  get title() { return this.#title; }
  set title(text) { this.#title = wrap(text); }
}
`;

const USES = `
  const page = new Page('constructor');
  for (let round = 0; round < 2; round++) assert.equal(outer('function'), '<function>');
  assert.ok(unchanged('elsewhere'));
  const other = new Page();
  other.title = 'setter';
  assert.equal(other.title, '<setter>');
  assert.equal(await later('awaited'), '<awaited>');
  assert.equal(take(['emptied']), '<emptied>');
  assert.equal(page.render(), '<constructor>');
  assert.throws(() => outer('refused'));
`;

/** `brings` is what the tests import from their runner. */
function project(extension: string, brings?: [names: string, module: string], ending = '') {
  const isCommon = extension === 'js';
  const bring = ([names, module]: string[]) =>
    isCommon ? `const ${names} = require('${module}');` : `import ${names} from '${module}';`;
  const imports = [
    ['assert', 'node:assert'],
    [NAMES, extension === 'mjs' ? '../library.mjs' : '../library'],
    ...(brings ? [brings] : []),
  ];
  const library = LIBRARY.replace(/<(: [\w[\]]+)>/g, extension === 'ts' ? '$1' : '');
  return {
    [`library.${extension}`]: `${library}${isCommon ? 'module.exports =' : 'export'} ${NAMES};\n`,
    [`test/pages.test.${extension}`]: `${imports.map(bring).join('\n')}
${brings ? 'test' : 'it'}('pages', async (${ending && 't'}) => {${USES}${ending}});\n`,
  };
}

const NODE_TEST: [string, string] = ['{ test }', 'node:test'];
const rows = (table: [runner: string, command: string, files: Record<string, string>][]): RecorderRow[] =>
  table.map(([runner, command, files]) => ({ language: 'javascript', runner, command, files }));

export const JAVASCRIPT_ROWS = rows([
  ['node:test', 'node --test', project('js', NODE_TEST)],
  ['node:test, in ES modules', 'node --test', project('mjs', NODE_TEST)],
  [
    'Vitest, in TypeScript',
    withPackages('.', 'vitest run --no-cache'),
    project('ts', ['{ test }', 'vitest']),
  ],
]);

export const RUNNER_PACKAGES = 'ava@6 jest@29 mocha@10 tap@16 tape@5 ts-jest@29 typescript@5 @types/jest@29';

/** Those that need `RUNNER_PACKAGES`, by way of `withPackages`. */
export const INSTALLED_ROWS = rows([
  ['Mocha', 'mocha', project('js')],
  ['Jest', 'jest --no-cache', { ...project('js'), 'package.json': '{}' }],
  [
    'Jest, with types checked',
    'jest --no-cache --preset ts-jest',
    {
      ...project('ts'),
      'package.json': '{}',
      'tsconfig.json':
        '{ "compilerOptions": { "strict": true, "target": "es2022", "module": "commonjs", "esModuleInterop": true, "types": ["jest", "node"] } }',
    },
  ],
  ['AVA', 'ava', { ...project('mjs', ['test', 'ava'], 't.pass();'), 'package.json': '{}' }],
  ['tap', 'tap --no-coverage test/*.js', project('js', ['{ test }', 'tap'])],
  ['tape', 'tape test/*.js', project('js', ['test', 'tape'])],
]);
