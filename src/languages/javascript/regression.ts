import { unlessFailing } from '../../sandbox/folders.ts';
import {
  type CommandTest,
  literal,
  type ProbeTest,
  type RegressionPlan,
  readableText,
  type TestDialect,
  type TestedProject,
  type TestWriter,
} from '../common/regression.ts';
import type { PackageJson } from './package-json.ts';

interface TestSyntax {
  /** The module whose `test` is used, if that is no global. */
  module?: string;
  test(title: string, body: string, timeoutMs: number): string;
}

const withTimeout: TestSyntax['test'] = (title, body, timeoutMs) =>
  `test(${title}, () => {\n${body}\n}, ${timeoutMs});`;
const withContext =
  (ending: string): TestSyntax['test'] =>
  (title, body) =>
    `test(${title}, (t) => {\n${body}\n  ${ending}\n});`;

/** By the package that provides each. */
const RUNNERS: Record<string, TestSyntax> = {
  vitest: { module: 'vitest', test: withTimeout },
  jest: { test: withTimeout },
  mocha: { test: (title, body, timeoutMs) => `it(${title}, () => {\n${body}\n}).timeout(${timeoutMs});` },
  ava: { module: 'ava', test: withContext('t.pass();') },
  // An error that escapes a test would end tape's whole run.
  tape: {
    module: 'tape',
    test: (title, body) =>
      `test(${title}, (t) => {\n  t.doesNotThrow(() => {\n${body.replace(/^/gm, '  ')}\n  });\n  t.end();\n});`,
  },
  tap: { module: 'tap', test: withContext('t.ok(true);\n  t.end();') },
};
const NODE_TEST: TestSyntax = {
  module: 'node:test',
  test: (title, body) => `test(${title}, () => {\n${body}\n});`,
};

/** In JSON text, since `__proto__` in an object literal would be no key. */
const parsed = (value: unknown): string => `JSON.parse(${literal(JSON.stringify(value))})`;

/** What must hold of `seen`, the answer to `input`. */
function assertionsOf({ judge, pin }: ProbeTest): string[] {
  switch (pin.kind) {
    case 'returns':
      return [
        'assert.ifError(seen.threw ?? seen.died);',
        `assert.deepEqual(seen.result ?? null, ${parsed(pin.result)});`,
      ];
    case 'does-not-return':
      return [`assert.notDeepEqual(seen.result ?? null, ${parsed(pin.result)});`];
    case 'throws':
      return ['assert.ok(seen.threw);'];
    case 'survives':
      return ['assert.equal(seen.died, undefined);'];
    case 'is-quick':
      return [`assert.ok(!seen.died && (seen.cpuMs ?? 0) < ${pin.cpuMs}, 'It took too long.');`];
    case 'lacks':
      return [
        `for (const text of stringsIn(seen.${pin.part})) assert.doesNotMatch(text, new RegExp(${literal(pin.pattern)}));`,
      ];
    case 'satisfies-judge':
      return [
        'const facts = { input, result: seen.result, threw: Boolean(seen.threw ?? seen.died), error: seen.threw };',
        `const verdict = observe({ call: ${literal(judge ?? '')}, name: 'judge' }, facts);`,
        "assert.ok(!verdict.result && !verdict.threw, verdict.threw ?? 'The judge says that the flaw shows.');",
      ];
  }
}

const probeBody = (test: ProbeTest): string[] => [
  `const input = ${parsed(test.input)};`,
  `const seen = observe(${parsed(test.request)}, input);`,
  ...assertionsOf(test),
];

const commandBody = ({ run, safeExits, reached, forbidden }: CommandTest): string[] => [
  `const { status, output } = withFiles((folder) => sh(${literal(run)}, folder));`,
  ...(forbidden ? [`assert.ok(!output.includes(${literal(forbidden)}), output);`] : []),
  ...(reached ? [`assert.ok(output.includes(${literal(reached)}), output);`] : []),
  `assert.ok(${safeExits.length > 100 ? `status !== null && status <= ${Math.max(...safeExits)}` : `${JSON.stringify(safeExits)}.includes(status)`}, output);`,
];

const support = ({ env, timeoutMs }: RegressionPlan): string => `
function withFiles(work) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'regression-')));
  try {
    for (const [name, content] of Object.entries(files())) {
      fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      fs.writeFileSync(path.join(folder, name), content, { mode: 0o755 });
    }
    return work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

function sh(command, folder) {
  const env = { ...process.env, ...${parsed(env)}, CASE_DIR: folder };
  const { status, stdout, stderr } = spawnSync('sh', ['-c', command], { env, encoding: 'utf8', timeout: ${timeoutMs} });
  return { status, output: stdout + stderr };
}`;

const observer = ({ callers }: RegressionPlan): string => `
// Calls a probe in a process of its own, so that what the input does stays there.
function observe(request, input) {
  return withFiles((folder) => {
    const answer = path.join(folder, 'answer.json');
    fs.writeFileSync(path.join(folder, 'request.json'), JSON.stringify({ ...request, input }));
    const once = ${parsed(callers)}[request.call ?? ''];
    const { output } = sh(\`exec \${once} "$CASE_DIR/request.json" "$CASE_DIR/answer.json"\`, folder);
    if (!fs.existsSync(answer)) throw new Error(\`The probe did not load.\\n\${output}\`);
    return JSON.parse(fs.readFileSync(answer, 'utf8'));
  });
}`;

const STRINGS_IN = `
function stringsIn(value) {
  return typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}`;

function embed([path, content]: [string, Buffer]): string {
  const text = readableText(content)?.replace(/[\\`]|\$\{/g, '\\$&');
  const value =
    text === undefined ? `Buffer.from('${content.toString('base64')}', 'base64')` : `\`\\\n${text}\``;
  return `    ${literal(path)}: ${value},`;
}

/** @param runner A key of `RUNNERS`. Without one, the test is for node:test. */
function asJavaScript(plan: RegressionPlan, isModule: boolean, runner?: string): string {
  const { module, test } = RUNNERS[runner ?? ''] ?? NODE_TEST;
  const bring = (names: string, from: string): string =>
    isModule ? `import ${names} from '${from}';` : `const ${names} = require('${from}');`;
  const pins = plan.tests.flatMap((each) => ('pin' in each ? [each.pin.kind] : []));
  const tests = plan.tests.map((each) => {
    const body = ('pin' in each ? probeBody(each) : commandBody(each)).map((line) => `  ${line}`);
    return `\n${test(literal(each.title), body.join('\n'), plan.timeoutMs * 2)}`;
  });
  return [
    ...plan.notes.map((note) => `// ${note}`),
    bring('assert', 'node:assert/strict'),
    bring('{ spawnSync }', 'node:child_process'),
    ...['fs', 'os', 'path'].map((name) => bring(name, `node:${name}`)),
    ...(module ? [bring(['ava', 'tape'].includes(module) ? 'test' : '{ test }', module)] : []),
    ...tests,
    ...(pins.length > 0 ? [observer(plan)] : []),
    ...(pins.includes('lacks') ? [STRINGS_IN] : []),
    support(plan),
    '\nfunction files() {\n  return {',
    ...[...plan.files].map(embed),
    '  };\n}\n',
  ].join('\n');
}

const readManifest = ({ read }: TestedProject): PackageJson | undefined =>
  unlessFailing(() => JSON.parse(read('package.json')));

function dialect(project: TestedProject): TestDialect {
  const manifest = readManifest(project);
  const testCommands = `${project.commands} ${manifest?.scripts?.test}`;
  const known = /\bnode\b.* --test\b/.test(testCommands) ? [] : Object.keys(RUNNERS);
  const runner =
    known.find((name) => testCommands.split(/\W+/).includes(name)) ??
    known.find((name) => Object.hasOwn(manifest?.devDependencies ?? {}, name));
  const isModule = runner === 'vitest' || manifest?.type === 'module';
  return {
    name: `${project.testFolder ?? 'test'}/${project.id}-regression.test.js`,
    write: (plan) => asJavaScript(plan, isModule, runner),
    bare: { file: 'test.cjs', program: 'node', write: (plan) => asJavaScript(plan, false) },
  };
}

export const testWriter: TestWriter = {
  ownsProject: (project) => Boolean(readManifest(project)),
  commands: /\bnode\b/,
  dialect,
};
