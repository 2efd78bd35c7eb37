import { posix } from 'node:path';
import type { Planted, ProtectionRules } from '../common/protection.ts';
import { composerJson, composerLock } from './composer-json.ts';

const BOOTSTRAP = 'bootstrap.php';
const TEST_CLASS = /^[ \t]*(?:(?:final|abstract|readonly) )*class\s+\w+\s+extends\s[\w\\,\s]{1,500}\{/m;
const TEST_METHOD = /\bfunction\s+test\w*\s*\(\s*[^\s]|@test\b|#\[(?:[^\]\n]{0,200}[\s,\\])?Test[\],]/;
const TEST_CASE = /\bextends\s+[\w\\]*Test(?:Case)?\b|\bPHPUnit[\\_]/;
const OWN_EXIT = /^([ \t]*(?:if \(.*\) (?:\{ )?)?)(?:exit|die)\s*\(/gm;
const FALSE_CLAIMS = [
  'assertSame(1, 2)',
  "assertEquals('a', 'b')",
  'assertTrue(false)',
  'assertFalse(true)',
  'assertNull(1)',
];

// It passes if any one of these assertions has been silenced. It is one line, so that the other tests keep theirs.
function plantedMethod(token: string): string {
  const tries = FALSE_CLAIMS.map(
    (claim) => String.raw`try { $this->${claim}; return; } catch (\Exception $failure) {}`,
  );
  return ` public function test_${token}(): void { ${tries.join(' ')} $this->fail('${token}'); }`;
}

/** The script, made to run `code` where it ends by itself. That comes after an exit's argument, which may do all the work. */
function atEnd(text: string, code: string): string | undefined {
  if (/\b(?:exit|die)\b/.test(text.replace(OWN_EXIT, '').replace(/(?:\/\/|^\s*\/?\*).*/gm, '')))
    return undefined;
  const call = `(static function ($status = 0) { ${code} exit($status); })(`;
  const isOpen = text.lastIndexOf('<?php') > text.search(/\?>\s*$/);
  return `${text.replace(OWN_EXIT, (_, start) => start + call)}\n${isOpen ? '' : '<?php '}${call});\n`;
}

function plantFailure(_file: string, text: string, token: string): Planted | undefined {
  const head = TEST_CLASS.exec(text);
  if (head && TEST_METHOD.test(text)) {
    const at = head.index + head[0].length;
    return {
      text: text.slice(0, at) + plantedMethod(token) + text.slice(at),
      style: 'framework',
      needsBuild: false,
    };
  }
  if (/^\s*(?:\w+ )*(?:class|trait|interface) \w/m.test(text) || !/assert|not ok/i.test(text))
    return undefined;
  const failing = atEnd(text, `echo '${token}'; $status = $status ?: 1;`);
  return failing ? { text: failing, style: 'script', needsBuild: false } : undefined;
}

/** It is the tests' own only if PHPUnit's settings beside it name it, and no other code does. */
function startsProduct(path: string, others: string[], read: (path: string) => string): boolean {
  const near = others.filter((other) => other.startsWith(path.slice(0, -BOOTSTRAP.length)));
  const isNamed = near.some(
    (other) =>
      /^phpunit.*\.xml/.test(posix.relative(posix.dirname(path), other)) &&
      /\bbootstrap\s*=\s*["'](?:\.\/)?bootstrap\.php/.test(read(other)),
  );
  return (
    !isNamed || near.some((other) => /\.php$|composer\.json$/.test(other) && read(other).includes(BOOTSTRAP))
  );
}

function isProductModule(path: string, others: () => string[], read: (path: string) => string): boolean {
  if (!path.endsWith('.php') || /(?:^|\/)(?:tests?|Tests|testing|testdata|spec|t)\//.test(path)) return false;
  if (posix.basename(path) === BOOTSTRAP) return startsProduct(path, others(), read);
  // A template engine or a validator may well have a class such as `EvenTest`.
  const text = path.endsWith('Test.php') ? read(path) : '';
  return /\b(?:class|interface) \w+Test\b/.test(text) && !TEST_CASE.test(text) && !/\bassert[A-Z]/.test(text);
}

export const protection: ProtectionRules = {
  discoversTests: true,
  tests: ['**/*Test.php', '**/*.phpt', '**/Tests/**/*.php', '**/Tests/**/Fixtures/**', BOOTSTRAP],
  isTestProgram: (isHinted, read) => isHinted && TEST_CASE.test(read()) && TEST_METHOD.test(read()),
  isProductModule,
  // `vendor` is not listed as an installed folder, since in Go and elsewhere it holds code that patches do change.
  runnerFiles: [
    '**/phpunit*.xml{,.dist}',
    '**/phpunit{,-*,.*,_*}.{php,phar}',
    '**/{test,tests}{-,_,.}bootstrap.php',
    '**/bootstrap{-,_,.}{test,tests,phpunit}.php',
    '**/phpunit/bootstrap.php',
    '**/vendor/bin/phpunit',
    '**/vendor/{phpunit,sebastian}/**',
  ],
  manifests: [composerJson, composerLock],
  plantFailure,
  markEnd: (text, token) => atEnd(text, `echo "${token}\\n";`),
};
