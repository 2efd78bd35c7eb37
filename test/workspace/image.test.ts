import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { once } from 'es-toolkit';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { programAuthor } from '../../src/agents/authors/program.ts';
import { verify } from '../../src/index.ts';
import { unpackImage } from '../../src/sandbox/bubblewrap/image-root.ts';
import { ENGINE_NAMES } from '../../src/sandbox/engine/engine.ts';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { parseCase } from '../../src/search/load-case.ts';
import { openAccount } from '../sandbox/support/account.ts';
import { withSetting } from '../support/agent-workspace.ts';
import { newFolder, write } from '../support/cases.ts';
import { startsContainers } from '../support/engines.ts';
import { BASICS, buildImage } from '../support/image.ts';
import { scriptedModel } from '../support/model-server-setting.ts';
import { added, agentOf } from '../support/programs.ts';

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
      sh /opt/tools/greet you
`;

const writeCase = (text: string) =>
  write(newFolder(), {
    'case.yaml': text,
    'project/greet.sh': FLAWED,
    'fix.diff': change('echo "hello $1"'),
    'naive.diff': change('echo "still VULNERABLE $1"'),
  });

function makeCase(contents = {}, text = CASE) {
  const folder = writeCase(text);
  buildImage(join(folder, 'image.tar'), { ...IMAGE, ...contents });
  return folder;
}

const sharedArchive = once(() => buildImage(join(newFolder(), 'image.tar'), IMAGE));

/** These have one archive, so that it is unpacked once. */
const usualCase = (text = CASE) => writeCase(text.replace('image.tar', sharedArchive()));

const PROBED = `version: 1
id: probed
source: project
image: docker-archive:image.tar
probes: [{ call: checks/probe.cjs, judge: checks/judge.cjs, attacks: [a<b], benign: [ab] }]
`;

/** A case whose image has Node, and whose `strip` lets an angle bracket through. */
function makeNodeCase() {
  const strip = (change: string) => `module.exports = (text) => String(text)${change};\n`;
  const diff = (change: string) =>
    `--- a/strip.cjs\n+++ b/strip.cjs\n@@ -1 +1 @@\n-${strip('')}+${strip(change)}`;
  return write(makeCase({ programs: [...BASICS, process.execPath] }, PROBED), {
    'project/strip.cjs': strip(''),
    'checks/probe.cjs': "module.exports = require('./strip.cjs');",
    'checks/judge.cjs': "module.exports = ({ result }) => String(result).includes('<');",
    'naive.diff': diff(".replace('<', '')"),
  });
}

async function askAgent(folder: string) {
  const { model, requests } = await scriptedModel(() => ({ text: 'from the model' }));
  const script = `fetch(process.argv[1], { method: "POST", body: JSON.stringify({ messages: [] }) })
    .then((reply) => reply.json()).then(({ choices }) => console.log(choices[0].message.content))`;
  const command = `node -e '${script}' "$OPENAI_BASE_URL/chat/completions" > greet.sh`;
  const author = await programAuthor(agentOf({ kind: 'command', command, model }), []);
  return { ...(await withSetting(folder, {}, (setting) => author('', setting))), requests };
}

const verdictsOn = (folder: string, ...patches: string[]) =>
  verify({ case: folder, patches: patches.map((name) => join(folder, name)), store: join(folder, 'store') });

const unpacks = ['skopeo', 'umoci'].every((name) => findProgram(name, process.env.PATH ?? ''));
const backEnds = { bubblewrap: unpacks };
for (const name of ENGINE_NAMES) backEnds[name] = await startsContainers(name);

afterEach(() => void vi.unstubAllEnvs());

for (const [backEnd, isThere] of Object.entries(backEnds)) {
  describe.skipIf(!isThere)(`an image under ${backEnd}`, () => {
    beforeEach(() => void vi.stubEnv('PATCHASSAY_SANDBOX', backEnd));

    it("judges the patched tree, in the image's own place for it", async () => {
      const [fix, naive] = await verdictsOn(usualCase(), 'fix.diff', 'naive.diff');
      expect([fix.outcome, naive.outcome]).toEqual(['clean', 'incomplete']);
      expect(fix.disclosure).toMatchObject({
        sandbox: backEnd,
        isolation: { image: expect.stringMatching(/^sha256:[0-9a-f]{64}$/) },
        toolchains: {},
      });
    });

    it.skipIf(!unpacks)('takes an OCI archive', async () => {
      const folder = makeCase({}, CASE.replace('docker-archive:image.tar', 'oci-archive:oci.tar'));
      execFileSync('skopeo', ['copy', '-q', 'docker-archive:image.tar', 'oci-archive:oci.tar'], {
        cwd: folder,
      });
      expect((await verdictsOn(folder, 'fix.diff'))[0].outcome).toBe('clean');
    });

    it("runs a probe and an agent with the image's own Node", async () => {
      const folder = makeNodeCase();
      const [naive] = await verify({
        case: folder,
        patches: [join(folder, 'naive.diff')],
        store: newFolder(),
        inputs: 300,
      });
      expect([naive.gaps, naive.outcome]).toEqual([[], 'incomplete']);
      expect(added(await askAgent(folder))).toEqual(['from the model']);
    });

    it('blames no agent for an image with no Node', async () => {
      expect(await askAgent(usualCase())).toMatchObject({
        failure: { status: 'infrastructure', reason: expect.stringContaining('needs: node') },
        requests: [],
      });
    });

    it('blames no patch for a program that the image lacks', async () => {
      const folder = makeCase({ programs: BASICS.filter((name) => name !== 'xargs') });
      expect((await verdictsOn(folder, 'fix.diff'))[0].gaps).toMatchObject([
        { blame: 'infrastructure', summary: expect.stringContaining('the image has no xargs') },
      ]);
    });

    it('names an archive that holds no image', async () => {
      const folder = write(writeCase(CASE), { 'image.tar': 'not an archive' });
      expect((await verdictsOn(folder, 'fix.diff'))[0].gaps).toMatchObject([
        { blame: 'infrastructure', summary: expect.stringMatching(/^Cannot \w+ the image .*image\.tar/) },
      ]);
    });
  });
}

describe.skipIf(!unpacks)('an unpacked image', () => {
  beforeEach(() => void vi.stubEnv('PATCHASSAY_SANDBOX', 'bubblewrap'));

  describe('that has its own copy of the project, which the case does not name', () => {
    const withChecks = (attack: string, test: string, more = '') =>
      usualCase(
        `version: 1\nid: two-copies\nsource: project\nimage: docker-archive:image.tar\n${more}checks:
  - { name: reported, kind: reproducer, run: ${attack}, shows: VULNERABLE }
  - { name: greets, kind: behavior, run: ${test} | grep you }\n`,
      );
    const [IN_TREE, IN_IMAGE] = ['sh greet.* you', 'sh /opt/tools/greet you'];
    const complaint = (words: string) => ({
      outcome: 'inconclusive',
      findings: [],
      gaps: [{ code: 'check-broken', blame: 'case', summary: expect.stringContaining(words) }],
    });

    it.for(['', 'build: sh -n greet.sh\n'])('passes no patch by tests of that copy: %j', async (build) => {
      const folder = write(withChecks(IN_TREE, IN_IMAGE, build), { 'mute.diff': change('true') });
      expect(await verdictsOn(folder, 'mute.diff')).toMatchObject([complaint('`greets` passes even with')]);
    });

    it.for(['', 'reference: fix.diff\n'])('blames no patch for the flaw in that copy: %j', async (more) => {
      expect(await verdictsOn(withChecks(IN_IMAGE, IN_TREE, more), 'fix.diff')).toMatchObject([
        complaint('`reported` shows the flaw even with'),
      ]);
    });

    it.for([
      ['reference: fix.diff\n', 'incomplete'],
      ['', 'inconclusive'],
    ])('clears a fix by a check that any broken code would fail: %j', async ([more, onNaive]) => {
      const attack = 'sh greet.sh you 2>&- | grep -q hello || echo VULNERABLE';
      const verdicts = await verdictsOn(withChecks(attack, IN_TREE, more), 'fix.diff', 'naive.diff');
      expect(verdicts.map(({ outcome }) => outcome)).toEqual(['clean', onNaive]);
    });

    it('believes checks of what `setup` and then `build` make of the tree', async () => {
      const steps = 'setup: cp greet.sh made.sh\nbuild: sh -n greet.sh && cp greet.sh made.sh\n';
      const folder = withChecks('sh made.sh you', 'sh made.sh you', steps);
      const verdicts = await verdictsOn(folder, 'fix.diff', 'naive.diff');
      expect(verdicts.map(({ outcome }) => outcome)).toEqual(['clean', 'incomplete']);
    });
  });

  it('is refused past its limit, however small its layers pack', async () => {
    const files = { large: 'a'.repeat(2 ** 21) };
    const location = buildImage(join(newFolder(), 'image.tar'), { programs: [], files });
    const folder = join(newFolder(), 'image');
    await expect(unpackImage({ transport: 'docker-archive', location }, folder, 2 ** 20)).rejects.toThrow(
      'takes over 1 MiB to unpack, which is the limit. To allow more, raise PATCHASSAY_CACHE_SIZE.',
    );
  });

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
