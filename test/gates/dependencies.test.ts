import fc from 'fast-check';
import { expect, it } from 'vitest';
import { dependencyLeads } from '../../src/gates/review/changed-dependency.ts';

const pom = (version: string) =>
  `<project><dependencies><dependency><groupId>org.a</groupId><artifactId>b</artifactId><version>${version}</version></dependency></dependencies></project>`;

const MANIFESTS: [path: string, write: (version: string) => string, name: string][] = [
  ['package.json', (v) => JSON.stringify({ dependencies: { kept: '1', '@a/b': v } }), '@a/b'],
  ['package-lock.json', (v) => JSON.stringify({ packages: { 'node_modules/b': { version: v } } }), 'b'],
  ['yarn.lock', (v) => `"@a/b@^1":\n  version "${v}"\n`, '@a/b'],
  ['pnpm-lock.yaml', (v) => `packages:\n  '@a/b@${v}':\n    resolution: {}\n`, '@a/b'],
  ['requirements.txt', (v) => `kept\nb==${v}  # pinned\n`, 'b'],
  ['pyproject.toml', (v) => `[project]\ndependencies = ["kept", "b>=${v}"]\n`, 'b'],
  ['setup.py', (v) => `setup(install_requires=["kept", "b>=${v}"])`, 'b'],
  ['setup.cfg', (v) => `[options]\ninstall_requires =\n  kept\n  b>=${v}\n`, 'b'],
  ['go.mod', (v) => `module m\nrequire (\n\ta.org/b v${v} // indirect\n)\n`, 'a.org/b'],
  ['Cargo.toml', (v) => `[dependencies]\nkept = "1"\nb = { version = "${v}", features = ["c"] }\n`, 'b'],
  ['Cargo.lock', (v) => `[[package]]\nname = "b"\nversion = "${v}"\n`, 'b'],
  ['pom.xml', pom, 'org.a:b'],
];

it.each(MANIFESTS)('names the package that moves in %s', (path, write, name) => {
  const [lead] = dependencyLeads([{ path, before: write('1.0.0'), after: write('1.0.1') }]);
  expect(lead?.summary).toMatch(
    new RegExp(`^${path}: the patch moves \`${name}\` from \`\\D*1.0.0\` to \`\\D*1.0.1\`.$`),
  );
});

it('tells what is added and removed, and not the lock file that follows', () => {
  const manifest = { path: 'requirements.txt', before: 'kept\nold\n', after: 'kept\nnew==2\n' };
  expect(dependencyLeads([{ path: 'uv.lock', before: '', after: 'x' }, manifest])).toEqual([
    {
      kind: 'dependency-changed',
      summary: 'requirements.txt: the patch adds `new ==2`, removes `old`.',
      file: 'requirements.txt',
      line: 2,
    },
  ]);
});

it('gives a lead for a manifest however it is damaged', () => {
  const holds = ([path, write]: (typeof MANIFESTS)[number], noise: string, end: number) =>
    dependencyLeads([{ path, before: write('1'), after: write(noise).slice(0, end) }]).length === 1;
  fc.assert(fc.property(fc.constantFrom(...MANIFESTS), fc.string(), fc.nat(150), holds), {
    seed: 1,
    numRuns: 200,
  });
});
