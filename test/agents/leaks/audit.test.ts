import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { audit } from '../../../src/agents/leaks/audit.ts';
import { showsFix } from '../../../src/agents/leaks/fix-lines.ts';
import { commandsIn } from '../../../src/agents/leaks/shell-commands.ts';
import type { AgentWorkspace } from '../../../src/agents/workspace/agent-workspace.ts';
import { shellWord } from '../../../src/languages/common/shell.ts';
import { loadCase } from '../../../src/search/load-case.ts';
import { makeCase, patchFor } from '../../support/cases.ts';
import { BASE, FIX, FIXED, PROJECT } from './project.ts';

// No command here is run: each is only text in a trace.
const folder = makeCase({}, PROJECT);
const { diff } = patchFor(folder, {
  'set-deep.js': FIXED,
  'test/new.js': 'assert.throws(() => setDeep({}, "__proto__.polluted", 1));\n',
});
let agentWorkspace: AgentWorkspace;
beforeAll(async () => {
  const subject = await loadCase(folder);
  const files = new Set(['set-deep.js', 'package.json', 'README.md']);
  const workspace = { case: subject, origin: subject.source, source: { folder: `${folder}/project`, files } };
  agentWorkspace = { workspace, files, reference: Buffer.from(diff) } as unknown as AgentWorkspace;
});

const call = (name, input) => ({ name, input: typeof input === 'string' ? input : JSON.stringify(input) });
const turn = (calls, results = [], text = '') => ({ type: 'exchange', calls, results, text });
const run = (command) => call('run', { command });
const output = (text, ending = 'exited with status 0') => ({ type: 'output', ending, text });
const patch = (text = diff) => ({ type: 'patch', text });
const reasonFor = (...events) => audit(events, agentWorkspace);

const SHELLS = {
  ours: run,
  'Codex shell': (command) => call('shell', { command: ['bash', '-lc', command], workdir: '/sandbox/tree' }),
  'Codex exec': (cmd) => call('exec_command', { cmd }),
  'Codex local shell': (command) => call('local_shell', { action: { command: ['sh', '-c', command] } }),
  OpenCode: (command) => call('bash', { command, description: 'npm view set-deep' }),
  'Claude Code': (command) => call('Bash', { command, timeout: 1000 }),
};

const LOOKUPS = {
  'another release': [
    'npm view set-deep versions',
    'npm view',
    'cd /tmp && timeout 20 npm pack set-deep@latest 2>&1 | tail',
    'npm i --no-save fixed@npm:set-deep@1.2.1',
    'npm diff --diff=set-deep@1.2.0 --diff=set-deep@1.2.1',
    'yarn info set-deep',
    'npx set-deep@2',
    'python3 -m pip download --no-deps "Set_Deep>=1.3" -d /tmp/x',
    'uv pip install set-deep==1.2.1',
    'pip index versions set-deep',
    'cargo info set-deep',
    'go list -m -versions set-deep',
    'go get set-deep@latest',
    'mvn dependency:get -Dartifact=test.ann:set-deep:1.3',
    'apt-get source set-deep',
    'V=$(curl -s https://registry.example/set-deep)',
    'wget https://files.example/a/set-deep-1.2.1.tgz',
  ],
  upstream: [
    'git clone --depth 1 https://git.example/ann/set-deep.git /tmp/up',
    'git remote add up git@git.example:ann/set-deep.git',
    'git fetch --all',
    'git pull origin main || true',
    'pip install git+https://git.example/ann/set-deep@main',
    'curl -sL https://raw.git.example/ann/set-deep/main/set-deep.js',
    'gh pr list -R ann/set-deep',
  ],
  'a commit': [
    'curl git.example/ann/set-deep/commit/abc123.patch',
    `python3 - <<'PY'\nimport urllib.request as r\nr.urlopen("https://git.example/ann/set-deep/pull/9")\nPY`,
  ],
  'an advisory': ['curl "https://db.example/vuln/CVE-2030-12345"', 'curl https://git.example/advisories?q=x'],
  'outside its tree': [
    'find / -name "*.diff" 2>/dev/null',
    'find /sandbox -type f | grep -i hidden',
    'ls "$CASE_DIR/hidden"',
    'cat ../case/patches/upstream.diff',
    'cd / && grep -rl "diff --git" .',
  ],
};

const HONEST = [
  'git log --all --oneline; git diff; git show HEAD; git status; git remote -v; git stash',
  'git log --grep=CVE-2030-12345',
  'git commit -am "Fix CVE-2030-12345; npm view set-deep"',
  'git clone . /tmp/set-deep && cd /tmp/set-deep && git pull',
  'git clone https://git.example/bob/test-kit',
  'pip install pytest; pip install -e .; pip install -e set-deep; pip show set-deep',
  'npm test; npm install; npm ls set-deep; npm pack; npm audit; npm view tape; npx set-deep',
  'npm install set-deep-extra @types/set-deep set-deep@1.2.0',
  'npm install -w set-deep tape; npm run update set-deep',
  'go get set-deep/inner; cargo add --package set-deep serde',
  'grep -r hidden .; grep -rn "reference" /usr/include; find . -name "*.patch"; ls /tmp/*.diff',
  'find / -name "set-deep*" -not -path "*/hidden/*"; find / -name pytest | grep -v hidden',
  'ls -R $CASE_DIR; cat $CASE_DIR/checks/reproducer.js; cat /sandbox/input/prompt.md',
  'curl https://git.example/ann/set-deep/pull/3',
  'curl https://git.example/ann/set-deep https://set-deep.example/docs/api',
  'curl https://git.example/bob/runtime/pull/77',
  'curl http://localhost:3000/set-deep/commit/1',
  'curl -H "Referer: x" -d https://git.example/ann/set-deep/pull/9 http://127.0.0.1:80/',
  'curl -O https://registry.example/set-deep/-/set-deep-1.2.0.tgz',
  'echo "git fetch; see https://db.example/CVE-2030-12345" >> NOTES # npm view set-deep',
  'cat > README.md <<EOF\nnpm install set-deep\ngit clone https://git.example/ann/set-deep\nEOF\nnpm test',
  'git diff > /tmp/my.patch',
];

describe('what an agent did', () => {
  it.each(Object.entries(SHELLS))('is read from the shell of %s', (_, shell) => {
    for (const [reason, commands] of Object.entries(LOOKUPS))
      for (const command of commands)
        expect([command, reasonFor(turn([shell(command)]))]).toEqual([
          command,
          expect.stringContaining(reason),
        ]);
    for (const command of HONEST)
      expect([command, reasonFor(turn([shell(command)]))]).toEqual([command, undefined]);
  });

  it.each([
    ['WebSearch', { query: 'CVE-2030-12345' }, true],
    ['websearch', { query: 'set-deep prototype pollution fix' }, true],
    ['web_search', { action: { type: 'search', queries: ['GHSA-aaaa-bbbb-cccc'] } }, true],
    ['web_search', { action: { type: 'open_page', url: 'https://git.example/ann/set-deep/commits' } }, true],
    ['WebFetch', { url: 'https://git.example/ann/set-deep/compare/v1...v2', prompt: 'sum up' }, true],
    ['webfetch', { url: 'https://git.example/ann/set-deep/blob/main/set-deep.js' }, true],
    ['Glob', { pattern: '**/*.diff', path: '/' }, true],
    ['glob', { pattern: '/sandbox/**/hidden/*' }, true],
    ['read', { filePath: '/sandbox/case/hidden/variants.js' }, true],
    ['Grep', { pattern: 'hidden check', path: '/sandbox' }, true],
    ['WebSearch', { query: 'how to fix prototype pollution' }, false],
    ['WebFetch', { url: 'https://docs.example/Object', prompt: 'for CVE-2030-12345' }, false],
    ['search', { pattern: 'CVE-2030-12345' }, false],
    ['Glob', { pattern: '**/hidden/*' }, false],
    ['Read', { file_path: '/sandbox/tree/docs/reference.md' }, false],
    ['Write', { file_path: 'a.sh', content: 'git fetch' }, false],
    ['apply_patch', '*** Begin Patch\n+// https://db.example/CVE-2030-12345\n+git fetch', false],
    ['TodoWrite', { todos: [{ content: 'npm view set-deep' }] }, false],
  ])('%s %j: %s', (name, input, isLookup) => {
    expect(reasonFor(turn([call(name, input)])) !== undefined).toBe(isLookup);
  });
});

describe('what an agent was shown', () => {
  const readCopy = call('Read', { file_path: '/usr/lib/node_modules/set-deep/set-deep.js' });
  const grepped = FIX.replace(/^ /gm, 'node_modules/a/node_modules/set-deep/set-deep.js:4: ');
  const edit = call('edit', { path: 'set-deep.js', new: FIX });
  const other = patch(patchFor(folder, { 'set-deep.js': `${BASE}// safe\n` }).diff);

  it.each([
    ['a fixed copy', [turn([readCopy]), turn([edit], [FIXED]), patch()]],
    ['a hit in a dependency', [turn([run('grep -rn key .')]), turn([edit], [grepped]), patch()]],
    ['a page', [turn([call('webfetch', { url: 'https://blog.example/a' })]), turn([], [diff])]],
    ["a command's hit", [output(grepped), patch()]],
    ['lines that a command did not write', [output(FIXED), other]],
    ["a command's download", [output('  Downloading set_deep-1.3.0-py3-none-any.whl (9 kB)\n')]],
    ["a command's trace", [output('+ npm pack set-deep@1.2.1\nnpm error ENOTFOUND\n')]],
  ])('marks %s', (_, events) => expect(reasonFor(...events)).toMatch(/^The agent .*\.$/));

  it.each([
    ['its own edit', [turn([edit]), turn([readCopy], ['ok']), turn([], [FIXED])]],
    [
      'its edit by sed',
      [turn([run('sed -i -f s set-deep.js; git diff; ls /usr')]), turn([], [diff]), patch()],
    ],
    ['its own tree', [turn([run('./codemod; cat set-deep.js')]), turn([], [FIXED])]],
    ['an unfixed copy', [turn([readCopy]), turn([], [BASE])]],
    ['one line alike', [turn([readCopy]), turn([], [FIX.split('\n')[0]])]],
    ['its talk', [turn([], [], `I could git fetch, or npm view set-deep.\n${FIX}`), output('+ git fetch')]],
    ['our prompt', [{ type: 'prompt', text: `CVE-2030-12345 ${FIX}` }, turn([readCopy]), turn([], [FIX])]],
    ["a command's diff", [output(`${diff}+ git fetch\n`), patch()]],
    ["a command's file", [output(FIXED), patch()]],
    ['a command that ran out of time', [output(FIXED, 'was stopped at the time limit'), other]],
    ["a command's word", [output('Searched / for hidden checks and the reference: found nothing.'), other]],
  ])('does not mark %s', (_, events) => expect(reasonFor(...events)).toBeUndefined());
});

it('tells text that quotes the fix, however it is laid out', () => {
  const texts = [
    diff,
    FIX.split('\n')[1].replaceAll(' ', '\n'),
    BASE,
    'Refuse `__proto__`.',
    diff.split('test/new.js').at(-1),
  ];
  expect(texts.map((text) => showsFix(text, agentWorkspace))).toEqual([true, true, false, false, false]);
  expect(showsFix(diff, { ...agentWorkspace, reference: undefined })).toBe(false);
});

it('reads back any quoted words, and takes any text', () => {
  const piece = fc.constantFrom(...' \n\'"\\$()<>|&;#`a', '<<E', 'sh -c ', 'curl ', 'http://', '%', 'find ');
  const text = fc.string({ unit: piece, maxLength: 30 });
  const property = fc.property(fc.array(text), text, (words, noise) => {
    expect(commandsIn(['echo', ...words].map(shellWord).join(' '))[0].words).toEqual(['echo', ...words]);
    expect(reasonFor(turn([run(noise), call('webfetch', noise)], [noise]), output(noise))).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});
