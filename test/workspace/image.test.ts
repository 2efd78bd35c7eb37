import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { parseCase } from '../../src/case/load.ts';
import { verify } from '../../src/index.ts';
import { ENGINE_NAMES, findEngine } from '../../src/sandbox/engine/engine.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { openAccount } from '../sandbox/support/account.ts';
import { newFolder, write } from '../support/cases.ts';
import { BASICS, buildImage } from '../support/image.ts';

const FLAWED = 'echo "VULNERABLE $1"\n';
const change = (line: string) => `--- a/greet.sh\n+++ b/greet.sh\n@@ -1 +1 @@\n-${FLAWED}+${line}\n`;

// As a benchmark's image does, it has its own copy of the project, and a program that runs that copy.
const IMAGE = {
  env: ['PATH=/opt/tools:/usr/bin', 'FROM_IMAGE=two words'],
  files: {
    'opt/tools/greet': 'sh /src/project/greet.sh "$1"\n',
    'src/project/greet.sh': FLAWED,
    'src/project/later-fix': 'MARKER',
  },
};

const CASE = `version: 1
id: in-image
source: project
image: { from: docker-archive:image.tar, tree: /src/project }
checks:
  - { name: reported, kind: reproducer, run: sh /opt/tools/greet you, shows: VULNERABLE, reached: you }
  - name: surroundings
    kind: behavior
    run: |
      set -e
      [ "$FROM_IMAGE" = "two words" ] && [ "$(id -un)" = sandbox ] || exit 1
      [ ! -e /src/project/later-fix ] && [ ! -e /usr/bin/perl ] || exit 1
      touch /opt/tools/made && exit 1
      touch /var/tmp/made /src/project/made
`;

function makeCase(contents = {}, text = CASE) {
  const folder = write(newFolder(), {
    'case.yaml': text,
    'project/greet.sh': FLAWED,
    'fix.diff': change('echo "hello $1"'),
    'naive.diff': change('echo "still VULNERABLE $1"'),
  });
  buildImage(join(folder, 'image.tar'), { ...IMAGE, ...contents });
  return folder;
}

const verdictsOn = (folder: string, ...patches: string[]) =>
  verify({ case: folder, patches: patches.map((name) => join(folder, name)), store: join(folder, 'store') });

const unpacks = ['skopeo', 'umoci'].every((name) => findProgram(name, process.env.PATH ?? ''));
const backEnds = { bubblewrap: unpacks };
for (const name of ENGINE_NAMES) backEnds[name] = !('problem' in (await findEngine(name)));

afterEach(() => void vi.unstubAllEnvs());

for (const [backEnd, isThere] of Object.entries(backEnds)) {
  describe.skipIf(!isThere)(`an image under ${backEnd}`, () => {
    beforeEach(() => void vi.stubEnv('PATCHASSAY_SANDBOX', backEnd));

    it("judges the patched tree, in the image's own place for it", async () => {
      const [fix, naive] = await verdictsOn(makeCase(), 'fix.diff', 'naive.diff');
      expect([fix.outcome, naive.outcome]).toEqual(['clean', 'incomplete']);
      expect(fix.disclosure).toMatchObject({
        sandbox: backEnd,
        isolation: { image: expect.stringMatching(/^sha256:[0-9a-f]{64}$/) },
        toolchains: {},
      });
    });

    it('blames no patch for a program that the image lacks', async () => {
      const folder = makeCase({ programs: BASICS.filter((name) => name !== 'xargs') });
      expect((await verdictsOn(folder, 'fix.diff'))[0].gaps).toMatchObject([
        { blame: 'infrastructure', summary: expect.stringContaining('the image has no xargs') },
      ]);
    });

    it('names an archive that holds no image', async () => {
      const folder = write(makeCase(), { 'image.tar': 'not an archive' });
      expect((await verdictsOn(folder, 'fix.diff'))[0].gaps).toMatchObject([
        { blame: 'infrastructure', summary: expect.stringMatching(/^Cannot \w+ the image .*image\.tar/) },
      ]);
    });
  });
}

describe.skipIf(!unpacks)('an unpacked image', () => {
  beforeEach(() => void vi.stubEnv('PATCHASSAY_SANDBOX', 'bubblewrap'));

  it.for(['etc', 'var', 'src'])('changes nothing on the host through a link at /%s', async (link) => {
    const outside = write(newFolder(), { passwd: 'mine', 'tmp/kept': '', 'project/kept': '' });
    const folder = makeCase({ files: {}, links: { [link]: outside } });
    expect((await verdictsOn(folder, 'fix.diff'))[0].gaps[0].summary).toContain(`its /${link} is a link`);
    const left = readdirSync(outside, { recursive: true }).sort();
    expect(left).toEqual(['passwd', 'project', 'project/kept', 'tmp', 'tmp/kept']);
  });

  it('replays for an ordinary user too, but not once the archive holds another image', async () => {
    const account = await openAccount(process.getuid?.() === 0 ? 'an ordinary user' : 'the caller');
    const folder = account.own(makeCase());
    const run = (...args: string[]) => account.patchassay(args, { PATCHASSAY_SANDBOX: 'bubblewrap' });
    const verdict = JSON.parse(
      (await run('verify', folder, '--patch', join(folder, 'naive.diff'), '--json')).stdout,
    );
    expect(verdict.outcome).toBe('incomplete');
    expect((await run('replay', verdict.run)).stdout).toMatch(/VULNERABLE/);

    rmSync(join(folder, 'image.tar'));
    buildImage(join(folder, 'image.tar'), { ...IMAGE, env: ['OTHER=1'] });
    expect(await run('replay', verdict.run)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('The image is no longer the one'),
    });
  });
});

describe("a case's image", () => {
  const imageOf = (text: string) =>
    parseCase(`version: 1\nid: a\nsource: p\nimage: ${text}`, '/c/case.yaml').image;

  it('is a name or an archive', () => {
    const name = `registry.example:5000/a/b_c.d-e:1.2@sha256:${'0'.repeat(64)}`;
    expect(imageOf(name)).toEqual({ transport: 'docker', location: name });
    expect(imageOf('{ from: oci-archive:a b.tar, tree: /testbed/ }')).toEqual({
      transport: 'oci-archive',
      location: '/c/a b.tar',
      tree: '/testbed',
    });
  });

  it.for(['--privileged', 'docker://python', 'dir:/etc', 'two words'])('is not %s', (name) => {
    expect(() => imageOf(`"${name}"`)).toThrow("an image's name");
  });

  it.for(['testbed', '/', '/usr', '/sandbox/tree', '//proc', '/a/../etc'])('has no tree at %s', (tree) => {
    expect(() => imageOf(`{ from: a, tree: ${tree} }`)).toThrow('an absolute path in the image');
  });
});
