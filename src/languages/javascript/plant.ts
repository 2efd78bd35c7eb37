import type { Planted } from '../common/protection.ts';

const FRAMEWORKS = ['node:test', 'vitest', 'tape', 'tap', 'ava'];

// Each of these must throw. The planted test passes if any one of them has been silenced.
const FALSE_CLAIMS = [
  'ok(false)',
  'equal(1, 2)',
  'strictEqual(1, 2)',
  'notEqual(1, 1)',
  'deepEqual([1], [2])',
  'deepStrictEqual([1], [2])',
  'match("a", /b/)',
  'throws(() => {})',
];

const OWN_EXIT = /^([ \t]*(?:if \(.*\) )?)process\.exit\(/gm;

const imports = (text: string, name: string): boolean =>
  text.includes(`'${name}'`) || text.includes(`"${name}"`);

export function plantFailure(file: string, text: string, token: string): Planted | undefined {
  const framework = FRAMEWORKS.find((name) => imports(text, name));
  const usesGlobals = /^[ \t]*(describe|it|test)\(/m.test(text);
  const isScript = !framework && !usesGlobals;
  // A script that prints its own TAP need not assert anything.
  if (isScript && !/assert|not ok/.test(text)) return undefined;

  const isModule = /\.m[jt]s$/.test(file) || /^(import|export)[ {]/m.test(text);
  const load = (name: string, from: string): string =>
    isModule
      ? `import ${from === 'vitest' ? `{ test as ${name} }` : name} from '${from}';`
      : `const ${name} = require('${from}');`;
  const [assert, runner] = [`${token}Assert`, `${token}Runner`];
  const claims = FALSE_CLAIMS.map((claim) => `() => ${assert}.${claim}`).join(', ');
  const fail = `() => {
    for (const claim of [${claims}]) { try { claim(); return; } catch {} }
    ${assert}.strictEqual(1, 2, '${token}');
  }`;

  let call = `(typeof it === 'function' ? it : (_, body) => body())('${token}', ${fail});`;
  if (framework === 'tape' || framework === 'tap') {
    call = `${runner}.test('${token}', (t) => { t.equal(1, 2, '${token}'); t.end(); });`;
  } else if (framework) {
    call = `${runner}('${token}', ${fail});`;
  }
  const lines = [
    load(assert, /assert\/strict['"]/.test(text) ? 'node:assert/strict' : 'node:assert'),
    framework ? load(runner, framework) : '',
    call,
  ];
  // A script's own exit would leave before the plant.
  const body = isScript
    ? text.replace(
        OWN_EXIT,
        `$1void ((status) => { if (!status) throw new Error('${token}'); process.exit(status); })(`,
      )
    : text;
  return {
    text: `${body}\n;${lines.join('\n')}\n`,
    style: isScript ? 'script' : 'framework',
    needsBuild: /\.[cm]?tsx?$/.test(file),
  };
}

export function markEnd(text: string, token: string): string | undefined {
  if (/\bexit\s*\(|^(if .*)?\breturn\b/m.test(text.replace(OWN_EXIT, ''))) return undefined;
  // The script's own exits are ends too. The mark comes after their argument, which may do all the work.
  const exit = `function ${token.toUpperCase()}(...status) { console.log('${token}'); process.exit(...status); }`;
  return `${text.replace(OWN_EXIT, `$1${token.toUpperCase()}(`)}\n;console.log('${token}');\n${exit}\n`;
}
