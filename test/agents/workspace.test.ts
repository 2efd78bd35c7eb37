import { describe, expect, it } from 'vitest';
import { runModelTest } from '../../src/agents/workspace/model-test.ts';
import { work } from '../../src/agents/workspace/work.ts';
import { withSetting } from '../support/agent-workspace.ts';
import { toyCase } from '../support/toy.ts';

const text = (patch) => Buffer.from(patch ?? '').toString('latin1');
const pathsIn = (patch) => [...text(patch).matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);

describe("an agent's change", () => {
  const folder = toyCase(
    {
      setup: 'echo set up >> lock && echo x > installed && echo x > "a [b]"',
      build: 'mkdir -p out && cp door out/a && cp lamp made',
      test: { run: 'echo 1 > result.xml' },
    },
    {
      'project/lock': 'lock\n',
      'project/made': 'stale\n',
      'project/.gitignore': '*.log\nlib/\n',
      'project/.gitattributes': '* text=auto\n',
      'project/notes': 'from Windows\r\n',
      'project/lib/old.js': '1\n',
      'project/room/chair': 'chair\n',
      'project/room/table': 'table\n',
    },
  );
  const CHANGES = {
    'nothing but a build': ['mkdir -p out && cp door out/a && cp lamp made; touch lock door', []],
    'build output': [
      'echo shut > door; mkdir -p out __pycache__ .git; for f in out/b __pycache__/c .git/d e.o f.log installed door.orig; do echo 1 > $f; done; cp /bin/true tool; mkfifo pipe',
      ['door'],
    ],
    'new code that the project ignores': ['echo 2 > lib/new.js', ['lib/new.js']],
    'a removed folder': ['rm -r room', ['room/chair', 'room/table']],
    'a folder made anew': ['rm -r room; mkdir room; echo chair > room/chair', ['room/table']],
    'a folder that became a link': ['rm -r room; ln -s /etc room', ['room', 'room/chair', 'room/table']],
    'what git put back': ['echo 1 >> notes; git stash -uq; cat installed "a [b]" || rm door', []],
    'what the tests write': ['echo 2 > result.xml; echo 2 > rules.xml', ['rules.xml']],
    'a mode': ['chmod +x lamp', ['lamp']],
  };

  it('is what it did to the source, less build output', () =>
    withSetting(folder, {}, async (setting) => {
      for (const [name, [command, paths]] of Object.entries(CHANGES)) {
        const { patch, failure } = await work(setting, { command, prompt: '' });
        expect([name, pathsIn(patch), failure]).toEqual([name, paths, undefined]);
      }
      const { patch } = await work(setting, {
        command: String.raw`printf 'a\r\n\351 \n\nb' > door`,
        prompt: '',
      });
      expect(text(patch)).toContain('-open\n+a\r\n+\xe9 \n+\n+b\n\\ No newline at end of file\n');
    }));
});

describe('the way out of the sandbox', () => {
  it('carries requests side by side, streams answers, and needs its token', () =>
    withSetting(toyCase(), {}, async (setting) => {
      const script = `
        const url = process.env.GATEWAY_URL;
        const ask = async (path) => (await fetch(url + path, { method: 'POST', body: 'x'.repeat(3e6) })).text();
        console.log(...(await Promise.all([ask('/a?b'), ask('/c')])), (await fetch(new URL('/a', url))).status);
        process.exitCode = 7;`;
      const done = await work(setting, {
        command: 'node /sandbox/input/ask.mjs',
        prompt: '',
        files: { 'ask.mjs': script },
        serve: async (request) => new Response(`${request.url}:${(await request.text()).length}`),
      });
      expect(done.transcript).toBe('http://gateway/a?b:3000000 http://gateway/c:3000000 404\n');
      expect(done.ending).toEqual({ kind: 'exited', status: 7 });
    }));
});

describe("a model's test", () => {
  it('shows only by the marker, and is broken if it fails in another way', () =>
    withSetting(toyCase({ build: 'test -s door' }), {}, async ({ agentWorkspace }) => {
      const attack = { file: 'attack.sh', text: 'if grep -q open door; then echo VULNERABLE; fi' };
      const to = (line) =>
        Buffer.from(`--- a/door\n+++ b/door\n@@ -1 +${line ? 1 : '0,0'} @@\n-open\n${line}`);
      const results = [
        await runModelTest(agentWorkspace, attack),
        await runModelTest(agentWorkspace, attack, to('+shut\n')),
        await runModelTest(agentWorkspace, attack, to('')),
        await runModelTest(agentWorkspace, { file: 'attack.py', text: 'print("VULNERABLE"' }),
      ];
      expect(results.map(({ result }) => result)).toEqual(['shows', 'safe', 'broken', 'broken']);
    }));
});
