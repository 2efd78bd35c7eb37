import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { TestReport } from '../../../src/languages/common/reports/test-report.ts';
import { readGo } from '../../../src/languages/go/report.ts';
import { inlineTests, testItems } from '../../../src/languages/rust/inline-tests.ts';
import { readCargo } from '../../../src/languages/rust/report.ts';
import { type Files, newFolder, write } from '../../support/cases.ts';

const seeded = { seed: 1, numRuns: 200 };
const statuses = ({ tests }: TestReport) => Object.fromEntries(tests.map(({ id, status }) => [id, status]));
const runIn = (files: Files, command: string) =>
  spawnSync('sh', ['-c', command], { cwd: write(newFolder(), files), encoding: 'utf8' });
const goFile = (name: string, body: string) => `package ${name}\nimport "testing"\n${body}\n`;

test.each(['-json', '-v'])('go test %s', (flag) => {
  const files = {
    'go.mod': 'module m.example\ngo 1.19\n',
    'a/a_test.go': goFile(
      'a',
      `func TestPass(t *testing.T) { t.Parallel(); print("no newline") }
      func TestSkip(t *testing.T) { t.Skip() }
      func TestTable(t *testing.T) { t.Run("x y", func(t *testing.T) { t.Error("wrong sum") }); t.Run("z", func(*testing.T) {}) }
      func TestParent(t *testing.T) { t.Run("child", func(*testing.T) {}); t.Fail() }`,
    ),
    'b/b_test.go': goFile(
      'b',
      'func TestPass(t *testing.T) {}\nfunc TestDies(t *testing.T) { go panic(1); select {} }',
    ),
    'c/c_test.go': goFile('c', 'func TestBroken(t *testing.T) { missing() }'),
  };
  const report = readGo(runIn(files, `go test -vet=off ${flag} ./...`).stdout);
  expect(statuses(report)).toMatchObject({
    'm.example/a > TestPass': 'passed',
    'm.example/a > TestSkip': 'skipped',
    'm.example/a > TestTable/x_y': 'failed',
    'm.example/a > TestTable/z': 'passed',
    'm.example/a > TestParent': 'failed',
    'm.example/b > TestPass': 'passed',
    'm.example/b > TestDies': 'failed',
  });
  expect(report.groups?.map(({ id }) => id)).toContain('m.example/a > TestTable');
  expect(report.tests.find(({ title }) => title === 'TestTable/x_y')?.detail).toContain('wrong sum');
});

test.each([1, 2])('cargo test with %i threads', (threads) => {
  const files = {
    'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': `/// \`\`\`\n/// m::f();\n/// \`\`\`\npub fn f() {}
      mod inner { #[test] fn fails() { panic!("wrong sum") } }
      #[test] #[ignore = "slow"] fn skipped() {}
      #[test] #[should_panic] fn panics() { panic!() }`,
    'tests/deep.rs': 'fn down(n: u64) -> u64 { down(n + 1) + 1 }\n#[test] fn overflows() { down(0); }',
    'tests/more.rs': '#[test] fn panics() {}',
  };
  const { stdout, stderr } = runIn(files, `cargo test --no-fail-fast -- --test-threads=${threads}`);
  const report = readCargo(stdout, stderr);
  expect(statuses(report)).toEqual({
    'inner::fails': 'failed',
    skipped: 'skipped',
    panics: 'passed',
    overflows: 'failed',
    'panics #2': 'passed',
    'src/lib.rs - f': 'passed',
  });
  expect(report.problem).toContain('ended before');
  expect(report.tests.find(({ title }) => title === 'fails')?.detail).toContain('wrong sum');
});

test('output that is cut off anywhere is whole in no reader, and invents no pass', () => {
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 1, maxLength: 6 }), fc.nat(), (passes, cut) => {
      const lines = (line: (name: string, ok: boolean) => string) =>
        passes.map((ok, at) => line(`T${at}`, ok)).join('');
      const go = lines((name, ok) => `=== RUN   ${name}\n--- ${ok ? 'PASS' : 'FAIL'}: ${name} (0.00s)\n`);
      const cargo = `running ${passes.length} tests\n${lines((name, ok) => `test ${name} ... ${ok ? 'ok' : 'FAILED'}\n`)}`;
      const passed = ({ tests }: TestReport) =>
        tests.filter(({ status }) => status === 'passed').map(({ title }) => title);
      const expected = passes.flatMap((ok, at) => (ok ? [`T${at}`] : []));
      expect([passed(readGo(`${go}FAIL\tp\t0.1s\n`)), passed(readCargo(cargo, ''))]).toEqual([
        expected,
        expected,
      ]);
      for (const report of [
        readGo(go.slice(0, cut % go.length)),
        readCargo(cargo.slice(0, cut % (cargo.length - 1)), ''),
      ]) {
        expect(report.problem).toBeDefined();
        expect(expected).toEqual(expect.arrayContaining(passed(report)));
      }
    }),
    seeded,
  );
});

test("tests inside Rust source come from the base, whatever braces the code's texts hold", () => {
  const tricky = [
    '"}"',
    "'{'",
    "'\\''",
    'r#"}"{"#',
    '"\\"}"',
    '/* } /* { */ } */',
    '// }\n',
    "&'a x",
    '{ }',
    '"#[test] fn a() {"',
  ];
  const code = fc.array(fc.constantFrom(...tricky), { maxLength: 5 }).map((parts) => parts.join(' '));
  const file = (product: string, tests: string) =>
    `fn f() { ${product} }\n#[cfg(test)]\nmod tests { #[test] fn t() { ${tests} } }\nfn g() { ${product} }\n`;
  const context = { testCommands: [], buildCommands: [], moved: [] };
  fc.assert(
    fc.property(code, code, code, code, (product, tests, newProduct, newTests) => {
      expect(testItems(file(product, tests)).map(({ key }) => key)).toEqual(['mod tests 0']);
      const restored = inlineTests.restoreRunnerKeys?.(
        file(product, tests),
        file(newProduct, newTests),
        context,
      );
      expect(restored).toBe(file(newProduct, tests));
    }),
    seeded,
  );
});
