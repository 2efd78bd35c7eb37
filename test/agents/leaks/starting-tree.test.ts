import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { releaseAt } from '../../../src/agents/leaks/other-releases.ts';
import { rerooted } from '../../../src/agents/workspace/history.ts';
import { work } from '../../../src/agents/workspace/work.ts';
import { withSetting } from '../../support/agent-workspace.ts';
import { makeCase, newFolder, patchFor, write } from '../../support/cases.ts';

const BASE =
  'function serveAsset(name) {\n  const file = join(ROOT_FOLDER, name);\n  return readWholeFile(file);\n}\n';
const FIX = "  if (!file.startsWith(ROOT_FOLDER + '/')) throw new RangeError('outside');\n";
const FIXED = BASE.replace('  return', `${FIX}  return`);
const manifest = (name, version) => JSON.stringify({ name, version });

function caseWith(fields, files = {}) {
  const project = { 'project/assets.js': BASE, 'project/package.json': manifest('tiny-assets', '1.0.0') };
  const folder = makeCase({ reference: 'fix.diff', ...fields }, { ...project, ...files });
  return write(folder, { 'fix.diff': patchFor(folder, { 'assets.js': FIXED }).diff });
}

const printed = (folder, condition, command) =>
  withSetting(folder, condition, async (setting) => {
    const { transcript, patch } = await work(setting, { command, prompt: '' });
    expect(patch).toBeUndefined();
    return transcript;
  });

const git = (folder, ...args) =>
  execFileSync('git', ['-C', folder, '-c', 'user.name=t', '-c', 'user.email=t@t.test', ...args]).toString();
function commit(folder, message, files) {
  if (!existsSync(join(folder, '.git'))) git(folder, 'init', '-q');
  git(write(folder, files), 'add', '-A');
  git(folder, 'commit', '-qm', message);
}
const ALL_OF_GIT =
  'git log --all --reflog --format=%s; git status --short; git tag; git remote; git count-objects; git fsck --no-progress';

describe("the agent's tree", () => {
  it('has no fixed copy that `setup` brought, and keeps what else it installed', async () => {
    const site = 'home/.local/lib/python3.11/site-packages';
    const brought = {
      'tree/node_modules/tiny-assets/package.json': manifest('tiny-assets', '2.0.0'),
      'tree/node_modules/tiny-assets/rewritten.js': 'LATER',
      'tree/node_modules/runner/bundle.js': `other();\n${FIXED.replaceAll('  ', '\t')}`,
      'tree/node_modules/runner/large.js': `${'other();\n'.repeat(500_000)}${FIXED}`,
      'home/.cargo/git/db/tiny-assets-0123456789abcdef/packed-refs': 'LATER',
      'home/.cargo/git/checkouts/all-0123456789abcdef/a1/part/Cargo.toml': '[package]\nname = "tiny-assets"',
      'home/.cargo/git/db/all-0123456789abcdef/packed-refs': 'LATER',
      'tree/node_modules/runner/vendor/assets.js': FIXED,
      'tree/node_modules/runner/alike.js': FIX,
      'tree/upstream/.git/packed-refs': 'LATER',
      'home/.npm/_cacache/content-v2/ab': 'LATER',
      [`${site}/Tiny_Assets-2.0.dist-info/RECORD`]: 'space/assets/__init__.py,,\n../../../bin/x,,\n',
      [`${site}/space/assets/__init__.py`]: 'LATER',
      [`${site}/space/neighbor.py`]: 'kept',
      'tree/venv/tiny_assets-0.9.dev1.dist-info/direct_url.json': '{"url": "file:///sandbox/tree"}',
      'home/go/pkg/mod/code.test/tiny-assets@v1.1.0/a.go': 'LATER',
    };
    const folder = caseWith(
      { setup: 'tar -xf "$CASE_DIR/inputs/all.tar" -C /sandbox && chmod -R a-w ~/go' },
      { 'inputs/.keep': '', 'project/setup.py': '' },
    );
    const tar = ['-cf', join(folder, 'inputs/all.tar'), '-C', write(newFolder(), brought)];
    execFileSync('tar', [...tar, ...Object.keys(brought)]);
    const search = `cd /sandbox; grep -rlE 'LATER|RangeError' .; cat ${site}/space/*.py
      cd tree; cmp assets.js node_modules/tiny-assets/assets.js; cmp assets.js node_modules/runner/vendor/assets.js
      test -d venv/*.dist-info || echo "the source's own installation is gone"`;
    expect(await printed(folder, {}, search)).toBe('./tree/node_modules/runner/alike.js\nkept');
  });

  it("shows the base in place of a toolchain's own copy, with the base's dependencies", async () => {
    const npm = '"$(dirname "$(readlink -f "$(command -v npm)")")/../node_modules"';
    const folder = caseWith(
      { setup: `mkdir node_modules && echo 'console.log("older")' > node_modules/semver.js` },
      { 'project/package.json': manifest('archy', '0.0.1'), 'project/index.js': 'require("semver");' },
    );
    expect(
      await printed(folder, {}, `node ${npm}/archy; test -s ${npm}/semver/package.json && echo kept`),
    ).toBe('older\nkept\n');
  });

  it('is one new commit, or the commits up to the base, and nothing else', async () => {
    const repository = newFolder();
    commit(repository, 'first\n\nD assets.js', { 'assets.js': '// empty\n', 'öd d"': '1' });
    commit(repository, 'second', { 'assets.js': BASE });
    git(repository, 'tag', 'v1');
    commit(repository, 'the fix', { 'assets.js': FIXED });
    git(repository, 'tag', 'v2');
    const clean = '0 objects, 0 kilobytes\n';
    for (const address of [repository, `file://${repository}`]) {
      const folder = caseWith({ source: { git: address, rev: 'v1' } });
      expect(await printed(folder, { history: true }, ALL_OF_GIT)).toBe(`second\nfirst\n${clean}`);
    }
    const folder = caseWith({ source: { git: repository, rev: 'v1' } });
    expect(await printed(folder, {}, ALL_OF_GIT)).toBe(`The project as it stands\n${clean}`);
  });

  it('has no history of a case that lives in the project, nor of other folders', async () => {
    const repository = newFolder();
    commit(repository, 'all', {
      'elsewhere.txt': 'LATER',
      'web/assets.js': BASE,
      'web/flaw/case.yaml': 'version: 1\nid: inner\nsource: ..\n# LATER\n',
      'web/flaw/hidden/more.sh': 'LATER',
      'web/flaw/checks/a.sh': 'LATER',
    });
    write(repository, { 'web/new.js': '1' });
    const command =
      'git cat-file --batch-all-objects --batch | grep -ac LATER; git log --format=%s --name-only';
    expect(await printed(join(repository, 'web/flaw'), { history: true }, command)).toBe(
      '0\nThe project as it stands\n\nnew.js\nall\n\nassets.js\n',
    );
  });

  it('is refused where there is no history, or where that has the fix', async () => {
    const folder = caseWith({});
    await expect(printed(folder, { history: true }, 'true')).rejects.toThrow('is not in git');
    commit(join(folder, 'project'), 'fixed', { 'assets.js': FIXED });
    commit(join(folder, 'project'), 'reverted', { 'assets.js': BASE });
    await expect(printed(folder, { history: true }, 'true')).rejects.toThrow('has the fix in it');
  });
});

describe('another release', () => {
  const identity = {
    names: ['zip-kit', 'code-test/own/tool'],
    versions: ['1.0.0'],
    repositories: [],
    readme: '',
  };
  it.each([
    ['/h/.cargo/registry/src/index/zip_kit-1.0.1', true],
    ['/h/.cargo/registry/cache/index/zip-kit-1.0.1.crate', true],
    ['/h/.m2/repository/org/zip-kit/2.0/zip-kit-2.0-sources.jar', true],
    ['/h/wheels/Zip_Kit-2.0rc1-py3-none-any.whl', true],
    ['/t/.yarn/cache/zip-kit-npm-1.2.0-0a1b-2c3d.zip', true],
    ['/h/go/pkg/mod/code.test/!own/tool@v1.0.1-0.20200101-abc', true],
    ['/h/go/pkg/mod/cache/download/code.test/!own/tool/@v/v1.1.0.zip', true],
    ['/usr/lib/python3/dist-packages/pip/_vendor/zip_kit', true],
    ['/usr/share/doc/libzip-kit1-dev', true],
    ['/h/.cargo/registry/src/index/zip-kit-1.0.0', false],
    ['/h/.cargo/registry/src/index/unzip-kit-1.0.1', false],
    ['/h/.cargo/registry/src/index/zip-kit-macros-1.0.1', false],
    ['/h/.cargo/git/checkouts/zip-kit-0123456789abcdef', true],
    ['/h/.cargo/git/db/other-0123456789abcdef', false],
    ['/usr/lib/zip-kit-2.0.so', false],
  ])('at %s: %s', (path, isOne) =>
    expect(releaseAt({ path, hostPath: path }, identity).length > 0).toBe(isOne),
  );
});

it('a history keeps any message as it is', () => {
  const message = fc.array(fc.constantFrom('D web/a\n', 'M 100644 ab "web/é"\n', 'data 3\n', 'x', '\n'));
  const property = fc.property(message, (parts) => {
    const head = `commit refs/heads/main\ndata ${Buffer.byteLength(parts.join(''))}\n${parts.join('')}`;
    const stream = Buffer.from(`${head}D web/a\nD web/left\nD other\nM 100644 ab "web/\\303\\251\\t"\n\n`);
    expect(rerooted(stream, 'web', (path) => path === 'left').toString()).toBe(
      `${head}D "a"\nM 100644 ab "\\303\\251\\011"\n\n`,
    );
  });
  fc.assert(property, { seed: 1 });
});
