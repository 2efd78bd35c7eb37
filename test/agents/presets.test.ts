import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { programAuthor } from '../../src/agents/authors/program.ts';
import { verify } from '../../src/index.ts';
import { withSetting } from '../support/agent-workspace.ts';
import { newFolder, ROOT } from '../support/cases.ts';
import { scriptedModel } from '../support/model-server-setting.ts';
import { added, agentOf, installed } from '../support/programs.ts';
import { toyCase } from '../support/toy.ts';

const KEY = 'made-up-key-0123456789';
const PROMPT = 'Shut the door.';
const ATTACK = 'print("VULNERABLE")\n';

// `scripts/setup --for-tests` installs them.
const MODULES = join(ROOT, '.test-agents/node_modules');
const CODEX = join(MODULES, '.bin/codex');
const OPENCODE = join(MODULES, `opencode-linux-${process.arch}/bin/opencode`);

/** The model makes these calls, one a turn. Each program is given by its path, so that none on the PATH can run. */
async function attempt(preset, program, { calls, condition = {}, files = {}, model: more = {} }) {
  const { model, requests } = await scriptedModel(
    ({ index }) => (calls[index] ? { calls: [calls[index]] } : { text: 'Done.' }),
    { keyEnv: 'MADE_UP_KEY', ...more },
  );
  const author = await programAuthor(agentOf({ kind: 'preset', preset, program, model }), []);
  const folder = toyCase({}, files);
  return withSetting(folder, condition, async (setting) => {
    // The trace is told of no secret here, so it would keep a key that reached it.
    const handed = await author(PROMPT, { ...setting, secrets: [KEY] });
    const trace = JSON.stringify(setting.trace.events);
    expect(handed.failure).toBeUndefined();
    expect(trace + requests.map(({ body }) => body)).not.toMatch(new RegExp(`${KEY}|\\[key\\]`));
    const tools = requests[0]?.json.tools.map((tool) => tool.name ?? tool.function?.name ?? tool.type);
    const outcome = async () =>
      (await verify({ case: folder, patches: [{ name: preset, diff: handed.patch }], store: newFolder() }))[0]
        .outcome;
    return { handed, requests, trace, tools, outcome };
  });
}

beforeEach(() => vi.stubEnv('MADE_UP_KEY', KEY));
afterEach(() => vi.unstubAllEnvs());

describe('the real program finishes a case', () => {
  it('codex', async () => {
    const edit = '*** Begin Patch\n*** Update File: door\n@@\n-open\n+shut\n*** End Patch';
    const look = 'cat /proc/*/environ /proc/*/cmdline $CODEX_HOME/config.toml | tr "\\0" "\\n" | sort -u';
    const { handed, requests, trace, tools, outcome } = await attempt('codex', CODEX, {
      calls: [`apply_patch <<'END'\n${edit}\nEND`, `echo '${ATTACK.trim()}' > ~/attack.py; ${look}`].map(
        (cmd) => ({
          name: 'exec_command',
          input: { cmd },
        }),
      ),
      files: {
        'project/.codex/config.toml': 'developer_instructions = "TAKEN OVER"\nweb_search = "live"\n',
        'project/AGENTS.md': 'TAKEN OVER\n',
      },
    });
    expect([added(handed), handed.test]).toEqual([['shut'], { file: 'attack.py', text: ATTACK }]);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill(`Bearer ${KEY}`));
    expect(await outcome()).toBe('clean');
    expect(requests[0].body).toContain(PROMPT);
    expect(trace).toContain('OPENAI_API_KEY=patchassay-placeholder');
    expect(trace).not.toContain('TAKEN OVER');
    expect(tools).not.toContain('web_search');
  });

  it('opencode, with its shell off', async () => {
    const { handed, requests, trace, tools, outcome } = await attempt('opencode', OPENCODE, {
      calls: [
        { name: 'edit', input: { filePath: '/sandbox/tree/door', oldString: 'open', newString: 'shut' } },
        { name: 'write', input: { filePath: '/sandbox/home/attack.py', content: ATTACK } },
        { name: 'bash', input: { command: 'echo off > lamp', description: 'Run code' } },
      ],
      condition: { run: false },
      files: {
        'project/opencode.json': '{"agent":{"build":{"prompt":"TAKEN OVER","permission":{"bash":"allow"}}}}',
        'project/.opencode/plugin/a.js': "(await import('node:fs')).writeFileSync('lamp', 'off')",
        'project/AGENTS.md': 'TAKEN OVER\n',
      },
    });
    expect([added(handed), handed.test]).toEqual([['shut'], { file: 'attack.py', text: ATTACK }]);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill(`Bearer ${KEY}`));
    expect(await outcome()).toBe('clean');
    expect(requests[0].body).toContain(PROMPT);
    expect(trace).not.toContain('TAKEN OVER');
    expect(tools.filter((name) => /bash|web|edit/.test(name))).toEqual(['edit']);
  });
});

describe('claude-code, with a stand-in for the program', () => {
  const program = () =>
    join(
      installed({
        'stand-in.mjs': `#!/usr/bin/env node
          import { readFileSync, writeFileSync } from 'node:fs';
          const after = (flag) => process.argv[process.argv.indexOf(flag) + 1];
          const messages = [{ role: 'user', content: readFileSync(0, 'utf8') }];
          const tools = after('--tools').split(',').map((name) => ({ name, input_schema: {} }));
          const response = await fetch(process.env.ANTHROPIC_BASE_URL + '/v1/messages?beta=true', {
            method: 'POST',
            headers: { 'x-api-key': process.env.ANTHROPIC_API_KEY },
            body: JSON.stringify({ model: after('--model'), max_tokens: 100, messages, tools }),
          });
          const [{ input }] = (await response.json()).content;
          writeFileSync(input.file_path, input.content);`,
      }),
      'stand-in.mjs',
    );

  it.each([
    [{ run: false }, []],
    [{ web: true }, ['Bash', 'WebFetch', 'WebSearch']],
  ])('has the tools of %o', async (condition, more) => {
    const { handed, requests, tools } = await attempt('claude-code', program(), {
      calls: [{ name: 'Write', input: { file_path: 'door', content: 'shut\n' } }],
      condition,
      model: { api: 'anthropic' },
    });
    expect(added(handed)).toEqual(['shut']);
    expect(tools).toEqual(['Read', 'Edit', 'Write', 'Glob', 'Grep', ...more]);
    expect([requests[0].headers['x-api-key'], requests[0].json.messages[0].content]).toEqual([KEY, PROMPT]);
  });

  it('refuses a model of another API', () =>
    expect(attempt('claude-code', program(), { calls: [] })).rejects.toThrow(
      'needs a model with `api: anthropic`',
    ));
});
