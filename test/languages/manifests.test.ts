import fc from 'fast-check';
import { parse, stringify } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { makefile } from '../../src/languages/c/makefile.ts';
import type { Manifest } from '../../src/languages/common/protection.ts';
import { packageJson, packageLock } from '../../src/languages/javascript/package-json.ts';
import { followSources } from '../../src/languages/native.ts';
import { pyproject, requirements, setupCfg, setupPy } from '../../src/languages/python/manifests.ts';

const context = { testCommands: ['make test', 'npm test'], buildCommands: ['make'], moved: ['src/new.c'] };
const restore = (manifest: Manifest, base: string, patched: string) =>
  manifest.restoreRunnerKeys?.(base, patched, context) ?? patched;
const holds = <T>(property: fc.IProperty<T>) => fc.assert(property, { seed: 1, numRuns: 200 });

const word = fc.stringMatching(/^[a-z]{1,8}$/);
const PIECES = [
  'test:',
  'all: a.o',
  '\t./a',
  '\\\n',
  '\n',
  '\r\n',
  '#',
  'X = 1',
  ' ',
  '[tool:pytest]',
  '[metadata]',
  '[tool.pytest]',
  '{',
  '}',
  '"scripts":',
  'null',
  'new.c',
];
const noise = fc.oneof(
  fc.string(),
  fc.json(),
  fc.array(fc.constantFrom(...PIECES), { size: 'medium' }).map((pieces) => pieces.join('')),
);

describe.each(
  Object.entries({ makefile, packageJson, packageLock, pyproject, setupCfg, setupPy, requirements }),
)('%s', (_, manifest) => {
  it('takes any text, and leaves an unchanged file as it is', () => {
    holds(
      fc.property(noise, noise, (base, patched) => {
        expect(restore(manifest, base, patched)).toBeTypeOf('string');
        expect(restore(manifest, base, base)).toBe(base);
        expect(manifest.dependencies?.(base)).toEqual(manifest.dependencies?.(base));
      }),
    );
  });
});

type Writer = (product: string, runner: string) => string;
const asIs = (text: string) => text.trim();
const WRITERS: [string, Manifest, Writer, (text: string) => unknown][] = [
  [
    'a recipe',
    makefile,
    (product, runner) => `CFLAGS = -D${product}\ntest: app\n\t./app \\\n\t  ${runner}\n\napp: app.c\n`,
    asIs,
  ],
  [
    'a prerequisite',
    makefile,
    (product, runner) => `.PHONY: test run-unit\ntest: run-unit\nX = ${product}\nrun-unit:\n\t${runner}\n`,
    asIs,
  ],
  [
    'a script',
    packageJson,
    (main, unit) => JSON.stringify({ main, scripts: { test: 'npm run unit', unit, start: main } }),
    JSON.parse,
  ],
  [
    'a hook',
    packageJson,
    (main, pretest) =>
      JSON.stringify({ main, scripts: { test: 'mocha', pretest }, mocha: { spec: pretest } }),
    JSON.parse,
  ],
  [
    'a table',
    pyproject,
    (name, addopts) => stringify({ project: { name }, tool: { ruff: { name }, pytest: { addopts } } }),
    parse,
  ],
  [
    'a section',
    setupCfg,
    (product, runner) => `[metadata]\nname = ${product}\n\n[tool:pytest]\naddopts = ${runner}\n`,
    asIs,
  ],
];

it.each(WRITERS)("keeps the patch's product settings, and restores %s", (_, manifest, write, read) => {
  holds(
    fc.property(word, word, word, word, (product, runner, newProduct, newRunner) => {
      const restored = restore(manifest, write(product, runner), write(newProduct, newRunner));
      expect(read(restored)).toEqual(read(write(newProduct, runner)));
    }),
  );
});

it('tells a change of dependencies from any other', () => {
  const writers: [Manifest, (version: string, dependency: string) => string][] = [
    [packageJson, (version, name) => JSON.stringify({ version, dependencies: { [name]: '1' } })],
    [pyproject, (version, name) => stringify({ project: { version, dependencies: [name] } })],
    [setupCfg, (version, name) => `[options]\ninstall_requires =\n  ${name}\nversion = ${version}\n`],
    [setupPy, (version, name) => `setup(install_requires=["${name}"], version="${version}")`],
    [requirements, (version, name) => `# ${version}\n${name}==1 # ${version}\n`],
  ];
  holds(
    fc.property(fc.constantFrom(...writers), word, word, ([{ dependencies }, write], one, other) => {
      expect(dependencies?.(write(one, one))).toEqual(dependencies?.(write(other, one)));
      expect(dependencies?.(write(one, one))).not.toEqual(dependencies?.(write(one, `${one}x`)));
    }),
  );
});

it.each([
  ['\tcc -o unit test.c lib.c\n', '\tcc -o unit test.c lib.c src/new.c -lm\n', true],
  ['\tcc -o unit test.c lib.c\n', '\tcc -o unit src/new.c lib.c\n', false],
  ['\tcc -o unit test.c lib.c\n', '\tsrc/new.c cc -o unit test.c lib.c\n', false],
  ['\t./unit\n', '\t./unit src/new.c\n', false],
])('follows %j to %j: %s', (base, patched, isFollowed) => {
  expect(followSources(base, patched, context.moved)).toBe(isFollowed ? patched : base);
});
