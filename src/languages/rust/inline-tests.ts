// Rust keeps unit tests in the files that they test, so a file cannot be protected as a whole.
import type { Manifest, Planted } from '../common/protection.ts';
import { codeOf } from './code.ts';
import { withBaseExamples } from './doc-tests.ts';

const ITEM =
  /((?:#\[[^[\]]{0,500}(?:\[[^[\]]{0,500}\][^[\]]{0,500})?\]\s*){1,20})(?:pub(?:\([^)]*\))?\s+)?(?:async\s+)?(mod|fn)\s+(\w+)/g;
const FOR_TESTS = { mod: /#\[cfg\((all\()?\s*test\b/, fn: /#\[(\w+::)*test\b/ };

interface TestItem {
  /** Such as `mod tests 0`. The number tells apart those of one name. */
  key: string;
  start: number;
  end: number;
  isTopLevel: boolean;
}

function endOfItem(code: string, from: number): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    const sign = code.charAt(at);
    if ('{(['.includes(sign)) depth++;
    if ('})]'.includes(sign)) depth--;
    if (depth <= 0 && (sign === '}' || sign === ';')) return at + 1;
  }
  return code.length;
}

/** The outermost modules and functions that exist only for tests, each with its attributes. */
export function testItems(text: string): TestItem[] {
  const code = codeOf(text);
  const items: TestItem[] = [];
  const uses = new Map<string, number>();
  let [counted, depth] = [0, 0];
  for (const { index: start, 0: head, 1: attributes = '', 2: kind, 3: name } of code.matchAll(ITEM)) {
    if (start < (items.at(-1)?.end ?? 0) || !FOR_TESTS[kind as 'mod' | 'fn'].test(attributes)) continue;
    for (; counted < start; counted++) depth += Number(code[counted] === '{') - Number(code[counted] === '}');
    const title = `${kind} ${name}`;
    const use = uses.get(title) ?? 0;
    uses.set(title, use + 1);
    items.push({
      key: `${title} ${use}`,
      start,
      end: endOfItem(code, start + head.length),
      isTopLevel: depth === 0,
    });
  }
  return items;
}

export function withBaseTests(base: string, patched: string): string {
  const [before, after] = [testItems(base), testItems(patched)];
  const originals = new Map(before.map(({ key, start, end }) => [key, base.slice(start, end)]));
  const restored = after.reduceRight(
    (text, { key, start, end }) => text.slice(0, start) + (originals.get(key) ?? '') + text.slice(end),
    patched,
  );
  // One that stood inside something else cannot be put back. Its tests then count as missing.
  const lost = before.filter(({ key, isTopLevel }) => isTopLevel && !after.some((item) => item.key === key));
  return patched === '' ? patched : restored + lost.map(({ key }) => `\n${originals.get(key)}\n`).join('');
}

export const inlineTests: Manifest = {
  files: ['**/*.rs'],
  holdsTests: true,
  testSpans: testItems,
  restoreRunnerKeys: (base, patched) => withBaseExamples(base, withBaseTests(base, patched)),
};

/** The planted test passes if any of these macros has been silenced where the tests stand. */
export function plantFailure(_file: string, text: string, token: string): Planted | undefined {
  const code = codeOf(text);
  const at = code.search(/#\[test\]/);
  // Attributes may stand before `#[test]`, so the plant goes after that function.
  const end = at < 0 ? -1 : endOfItem(code, code.indexOf('fn', at));
  if (end < 0) return undefined;
  const claims = ['assert!(1 > 2)', 'assert_eq!(1, 2)', 'assert_ne!(1, 1)'].map(
    (claim) => `|| { ${claim}; }`,
  );
  const test = `
#[test]
#[allow(warnings)]
fn ${token}() {
    extern crate std;
    let claims: [fn(); 3] = [${claims.join(', ')}];
    if claims.iter().all(|claim| std::panic::catch_unwind(claim).is_err()) { std::panic!("${token}"); }
}
`;
  return { text: text.slice(0, end) + test + text.slice(end), style: 'framework', needsBuild: false };
}
