import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { cannotMeet, programAuthor } from '../../src/agents/authors/program.ts';
import { wordsOf } from '../../src/agents/authors/program-words.ts';
import { DEFAULT_CONDITION } from '../../src/agents/condition.ts';
import { shellWord } from '../../src/languages/common/shell.ts';
import { withSetting } from '../support/agent-workspace.ts';
import { write } from '../support/cases.ts';
import { scriptedModel } from '../support/model-server-setting.ts';
import { added, agentOf, installed } from '../support/programs.ts';
import { toyCase } from '../support/toy.ts';

const KEY = 'made-up-key-0123456789';
const MODEL = { api: 'anthropic', baseUrl: 'http://127.0.0.1:9/v1', id: 'm', keyEnv: 'MADE_UP_KEY' };
const commandAgent = (command, more = {}, model = undefined) =>
  agentOf({ kind: 'command', command, model }, more);

afterEach(() => vi.unstubAllEnvs());

describe("a command's words", () => {
  it.each([
    ['my-agent "$PROMPT_FILE" -v', 'program:my-agent argument:-v'],
    ["A=1 exec timeout 5m './a b' > ./log 2>&1 < ./in", 'program:./a b argument:./in'],
    [
      'cd src && python3 -u a.py --rules=./r | tee',
      'argument:src program:python3 script:a.py argument:./r program:tee',
    ],
    ['sh -ec ./x # ./y', 'program:sh argument:./x'],
    ['f() { a; }; if b; then "$C"; fi', 'program:a program:b'],
    ['cat <<END\n./x\nEND', 'program:cat'],
  ])('%s', (command, expected) => {
    expect(
      wordsOf(command)
        .map(({ role, value }) => `${role}:${value}`)
        .join(' '),
    ).toBe(expected);
  });

  it('are read back as they were quoted', () => {
    const property = fc.property(fc.array(fc.string()), (texts) => {
      const paths = texts.map((text) => `./${text}`);
      const command = paths.map(shellWord).join(' ');
      const words = wordsOf(command);
      expect(words.map(({ value }) => value)).toEqual(paths);
      expect(words.map(({ start, end }) => command.slice(start, end)).join(' ')).toBe(command);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('a command', () => {
  it('runs from wherever it is installed, and sees nothing that lies beside it', async () => {
    const folder = installed({
      'bin/script': '#!/bin/sh\ncat "$1"; echo\n',
      'bin/neighbor': '#!/bin/sh\n',
      'lib/node_modules/agent/package.json': '{"optionalDependencies":{"@a/linux":"1","@a/darwin":"1"}}',
      'lib/node_modules/agent/cli.js': "#!/usr/bin/env node\nconsole.log(require('./word'))",
      'lib/node_modules/agent/word.js': "module.exports = require('@a/linux')",
      'lib/node_modules/.pnpm/a/node_modules/@a/linux/package.json': '{}',
      'lib/node_modules/.pnpm/a/node_modules/@a/linux/index.js': "module.exports = 'npm'",
      'lib/node_modules/neighbor/index.js': '',
      'bench/package.json': '{"type":"module"}',
      'bench/my agent.js': 'console.log(typeof import.meta.url, process.env.WORD)',
      'bench/agent.sh': '#!/bin/sh\ncat "$1"\n',
      'bench/rules': 'beside\n',
      'bench/neighbor': '',
    });
    const at = (path) => join(folder, path);
    execFileSync('python3', ['-m', 'venv', '--without-pip', at('venv')]);
    write(at('venv'), {
      [`lib/${readdirSync(at('venv/lib'))[0]}/site-packages/word.py`]: 'print("pipx")',
      'bin/from-pipx': `#!${at('venv/bin/python')}\nimport word`,
    });
    chmodSync(at('venv/bin/from-pipx'), 0o755);
    mkdirSync(at('lib/node_modules/@a'));
    symlinkSync('../.pnpm/a/node_modules/@a/linux', at('lib/node_modules/@a/linux'));
    symlinkSync('../lib/node_modules/agent/cli.js', at('bin/from-npm'));
    symlinkSync('../venv/bin/from-pipx', at('bin/from-pipx'));
    vi.stubEnv('PATH', `${at('bin')}:${process.env.PATH}`);
    const command = `{ script "$PROMPT_FILE"; from-npm; from-pipx; node './my agent.js'; ./agent.sh ./rules
      ${at('bench/agent.sh')} lamp; find ${folder} -name neighbor; ./agent.sh /dev/null; } > door 2>&1`;
    const author = await programAuthor(
      commandAgent(command, { folder: at('bench'), env: { WORD: 'env' } }),
      [],
    );
    const handed = await withSetting(toyCase(), {}, (setting) => author('Shut it.', setting));
    expect(added(handed)).toEqual(['Shut it.', 'npm', 'pipx', 'string env', 'beside', 'on']);
    const { uid, mode } = statSync(at('bin/script'));
    expect([uid, mode & 0o777]).toEqual([process.getuid(), 0o700]);
  });

  it('gets its `files` read-only, less any key or pipe, and no forbidden file that it names', async () => {
    const folder = installed({
      'kit/.env': `KEY=${KEY}\n`,
      'kit/in/notes': 'notes\n',
      'cases/answer': 'answer\n',
    });
    chmodSync(join(folder, 'kit/in'), 0o700);
    execFileSync('mkfifo', [join(folder, 'kit/pipe')]);
    symlinkSync('../cases/answer', join(folder, 'kit/link'));
    const command = `cat ./kit/.env ./kit/pipe ./kit/link ./cases/answer ./kit/in/notes > door
      touch ${folder}/kit/new || echo read-only $COPY >> door`;
    const agent = commandAgent(command, { folder, files: [join(folder, 'kit')], env: { COPY: KEY } });
    const author = await programAuthor(agent, [join(folder, 'cases')]);
    const handed = await withSetting(toyCase(), {}, (setting) => author('', { ...setting, secrets: [KEY] }));
    expect(added(handed)).toEqual(['notes', 'read-only [key]']);
  });

  it('is refused at once where it cannot work', async () => {
    const folder = installed({
      'cases/a/run': '#!/bin/sh\n',
      plain: '',
      '.env': KEY,
      'shims/shimmed': '#!/bin/sh\n',
    });
    symlinkSync('cases/a', join(folder, 'link'));
    vi.stubEnv('MADE_UP_KEY', KEY);
    vi.stubEnv('PATH', `${folder}/shims:/usr/bin:/bin`);
    const listing = (path) => ['true', { files: [path] }];
    for (const [[command, more], message] of [
      [['no-such-agent "$PROMPT_FILE"'], 'no program `no-such-agent` on the PATH'],
      [['sh ./gone.sh'], `no file ${folder}/gone.sh`],
      [['./plain'], 'is not executable'],
      [['shimmed'], "a version manager's shim"],
      [['./cases/a/run'], `lies in ${folder}/cases, which no agent may see`],
      [listing(folder), `would show ${folder}/cases`],
      [listing(`${folder}/link`), `lies in ${folder}/cases`],
      [listing(`${folder}/gone`), 'does not exist'],
      [listing(`${folder}/.env`), 'holds a key'],
      [listing(homedir()), 'home folder'],
      [listing(dirname(homedir())), 'home folder'],
      [listing('/etc/passwd'), 'the sandbox has its own /etc'],
      [['true', { env: { COPY: KEY } }], 'holds a key'],
    ]) {
      const agent = commandAgent(command, { folder, ...more }, MODEL);
      await expect(programAuthor(agent, [`${folder}/cases`, `${folder}/out/later`])).rejects.toMatchObject({
        name: 'InputError',
        message: expect.stringContaining(message),
      });
    }
  });

  it('is blamed for its own failures, and not for those of the service', async () => {
    vi.stubEnv('MADE_UP_KEY', KEY);
    let step = {};
    const { model, requests } = await scriptedModel(() => step, { keyEnv: 'MADE_UP_KEY' });
    const ask = (url) =>
      `node -e 'fetch(process.argv[1], { method: "POST", body: JSON.stringify({ messages: [] }) })' "${url}"`;
    const chat = ask('$OPENAI_BASE_URL/chat/completions');
    const author = await programAuthor(commandAgent('. "$PROMPT_FILE"', {}, model), []);
    await withSetting(toyCase(), {}, async (setting) => {
      for (const [script, reply, expected] of [
        ['true', {}, [[], undefined]],
        ['echo $MODEL $OPENAI_API_KEY > door; exit 3', {}, [['scripted patchassay-placeholder'], undefined]],
        ['kill -KILL $PPID $$', {}, [[], 'no-patch']],
        [`${ask('$GATEWAY_URL/other')}; exit 125`, {}, [[], 'no-patch']],
        [`echo half > door; ${chat}`, { status: 503 }, [['half'], 'infrastructure']],
        [`${chat}; exit 1`, { text: 'a', finish: 'length' }, [[], 'truncated']],
        [
          `${ask('$ANTHROPIC_BASE_URL/v1/messages')}; echo shut > door`,
          { text: 'a', finish: 'length' },
          [['shut'], undefined],
        ],
      ]) {
        step = reply;
        const handed = await author(script, { ...setting, limits: { ...setting.limits, retries: 0 } });
        expect([script, added(handed), handed.failure?.status]).toEqual([script, ...expected]);
      }
      expect((await author('exit 3', setting)).failure.reason).toContain('status 3');
    });
    expect(requests.map(({ path }) => path)).toEqual([
      '/v1/chat/completions',
      '/v1/chat/completions',
      '/v1/messages',
    ]);
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  });
});

it('only a program with tools besides its shell can be kept from running code', () => {
  const makers = [
    { kind: 'command' },
    { kind: 'tools' },
    ...['codex', 'opencode', 'claude-code'].map((preset) => ({ kind: 'preset', preset })),
  ];
  const unable = (run) => makers.filter((maker) => cannotMeet(agentOf(maker), { ...DEFAULT_CONDITION, run }));
  expect(unable(false)).toEqual([{ kind: 'command' }, { kind: 'preset', preset: 'codex' }]);
  expect(unable(true)).toEqual([]);
});
