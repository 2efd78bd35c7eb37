import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withoutAdvisoryIds } from '../../src/authoring/disguise/case-fields.ts';
import { chooseNames, proposals } from '../../src/authoring/disguise/new-names.ts';
import { renamePath, renameProse, renameText } from '../../src/authoring/disguise/rewrite.ts';
import { findCandidates, type NameToDisguise } from '../../src/authoring/disguise/survey.ts';
import { readText } from '../../src/authoring/disguise/texts.ts';

const namesIn = (files: Record<string, string>): string =>
  findCandidates(Object.entries(files).map(([path, content]) => readText(path, 'source', content)))
    .map(({ name }) => name)
    .join(' ');

describe('the names that may be renamed', () => {
  test.each([
    [
      'a.js',
      `class Jar { open(lid, size = 1) { this._seal = lid; this.weight = other(size); } }
       exports.fill = (spoon) => { for (const bean of spoon) bean.onload = () => {}; };`,
      'Jar _seal bean fill lid open size spoon',
    ],
    ['a.ts', 'interface Jar { lid: string } function fill(spoon: Jar): Other {}', 'Jar fill spoon'],
    [
      'a.py',
      'TOP = 1\nclass Jar:\n  def __init__(self, lid: Other = None):\n    self.seal, far = lid\n    self.rim = other.edge\n',
      'Jar TOP far lid rim',
    ],
    [
      'a.go',
      'package a\ntype Jar struct { lid int; Wire int }\nfunc (j Jar) Fill(one, two int) { bean, err := other() }\nfunc main() {}',
      'Fill Jar bean err lid one two',
    ],
    [
      'a.rs',
      'struct Jar { lid: u8 } enum Size { Big } fn fill(spoon: Other) { let (one, mut two) = other(); }',
      'Big Jar Size fill lid one spoon two',
    ],
    [
      'Jar.java',
      'class Jar { private int lid; private int rim; int getRim() {} void fill(Other spoon) { int bean = 1; } }',
      'Jar bean fill lid spoon',
    ],
    [
      'a.c',
      '#define _GNU_SOURCE 1\n#define TOP 9\nint other(void);\nstruct jar { int *lid; };\nchar *fill(struct stat *spoon) { int bean[2]; }',
      'TOP bean fill jar lid spoon',
    ],
    [
      'a.cpp',
      'class Jar { void Fill(const Other& spoon); }; void Jar::Fill(const Other& spoon) {}',
      'Fill Jar spoon',
    ],
  ])('in %s', (path, code, names) => expect(namesIn({ [path]: code })).toBe(names));

  test.each<[string, Record<string, string>]>([
    ['a column', { 'a.py': 'def user_roles(): run("SELECT a FROM user_roles")' }],
    ['a key in a template', { 'a.js': 'const userId = 1; `{"userId": 2}`' }],
    ['a key by shorthand', { 'a.js': 'const userId = 1; send({ userId });' }],
    ['a field of a request', { 'a.js': 'const userId = request.body.userId;' }],
    ['a keyword that becomes a key', { 'a.py': 'user_id = 1\ndict(user_id=2)' }],
    ['an option', { 'a.py': 'dry_run = add("--dry-run")' }],
    ['a field of a model', { 'a.py': '@dataclass\nclass A:\n  user_id: int' }],
    ['a serialized field', { 'a.rs': '#[derive(Serialize)] struct A { user_id: u8 }' }],
    ['a name in a data file', { 'a.js': 'function getUser() {}', 'routes.json': '["getUser"]' }],
    ['a name in vendored code', { 'a.js': 'function getUser() {}', 'vendor/b.js': 'getUser()' }],
    ['a module', { 'a.py': 'def token_jar(): pass', 'token_jar.py': '' }],
    ['a name that is put together', { 'a.py': 'def on_close(): getattr(a, "on_" + b)' }],
    ['a name that a macro pastes', { 'a.c': '#define A(b) on_##b\nvoid on_close() {}' }],
  ])('do not include %s', (_name, files) => expect(namesIn(files)).toBe(''));
});

describe('renaming', () => {
  const renames = new Map([
    ['fill', 'pour'],
    ['TokenJar', 'VoucherJar'],
  ]);
  const renamed = (path: string, content: string) => renameText(readText(path, 'source', content), renames);

  test('reaches code in strings, and keeps bytes that are not ASCII', () => {
    const python = (fill: string, jar: string) =>
      `# \xc3\xa9\xff: we fill a ${jar} by ${fill}()\n__all__ = ["${fill}"]\ndef ${fill}(a: "${jar}"):\n  f"fill {${fill}}\\n${jar}"\n  return f"fill {${fill}}"\n`;
    expect(renamed('a.py', python('fill', 'TokenJar'))).toBe(python('pour', 'VoucherJar'));
    expect(renamed('a.c', '#define A fill("fill")\n')).toBe('#define A pour("fill")\n');
    expect(renamePath('a/TokenJar.java', renames)).toBe('a/VoucherJar.java');
  });

  test('leaves licenses, links and English', () => {
    expect(renamed('LICENSE.md', 'TokenJar')).toBeUndefined();
    const header =
      '// TokenJar\n// Copyright the `TokenJar` authors\n//\n// No TokenJar comes with a warranty.\n';
    expect(renamed('a.go', `${header}\n// TokenJar\n`)).toBe(`${header}\n// VoucherJar\n`);
    expect(renameProse('We fill by `fill`. https://a.example/TokenJar', renames)).toBe(
      'We fill by `pour`. https://a.example/TokenJar',
    );
  });

  test('changes nothing but the names, whatever the text', () => {
    const piece = fc.constantFrom(
      'fill',
      'TokenJar',
      '"',
      "'",
      '`',
      '/*',
      '*/',
      '//',
      '#',
      '\n',
      '\\',
      ' ',
      '(',
      '\xe9',
    );
    const path = fc.constantFrom('a.js', 'a.py', 'a.go', 'a.rs', 'a.c', 'A.java', 'a.md');
    const property = fc.property(path, fc.array(piece, { maxLength: 30, size: 'max' }), (name, pieces) => {
      const back = renamed(name, pieces.join(''))?.replaceAll('pour', 'fill').replaceAll('Voucher', 'Token');
      expect(back).toBe(pieces.join(''));
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([
    ['CVE-2031-1000: paths escape', 'paths escape'],
    ['# GHSA-2222-3333-cccc, CVE-2031-1000: Dots (CVE-2031-1001)', '# Dots'],
    [
      'As [cve-2031-1000](https://a.example/CVE-2031-1000) or https://a.example/CVE-2031-1000/x',
      'As [advisory] or [advisory]',
    ],
  ])('takes the ids out of %j', (text, rest) => expect(withoutAdvisoryIds(text)).toBe(rest));
});

describe('new names', () => {
  const candidate = (name: string, language = 'go') =>
    ({ name, role: 'function', language }) as NameToDisguise;

  test.each([
    ['VerifyToken', 'go', /^(Check|Confirm)Voucher$/],
    ['verifyTokens', 'go', /^(check|confirm)Vouchers$/],
    ['MAX_ENTRIES', 'c', /^MAXIMUM_RECORDS$/],
    ['_zork', 'python', /^_zork_[a-z]+$/],
    ['zork', 'java', /^zork[A-Z][a-z]+$/],
    ['ZorkTest', 'java', /^Zork[A-Z][a-z]+Test$/],
    ['test_token', 'python', /^test_voucher$/],
  ])('of %s keep its style', (name, language, style) => {
    for (const seed of [1, 2, 3]) expect(proposals(candidate(name, language), seed)[0]).toMatch(style);
  });

  test('are free, apart, and follow the seed', () => {
    const names = ['getToken', 'fetchToken', 'obtainToken', 'zork'].map((name) => candidate(name));
    const choose = (seed: number) => [...chooseNames(names, seed, (name) => name === 'getVoucher').values()];
    for (const seed of [1, 2, 3, 4]) expect(new Set([...choose(seed), 'getVoucher']).size).toBe(5);
    expect(choose(1)).toEqual(choose(1));
    expect(choose(1)).not.toEqual(choose(2));
  });
});
