// What `init --from-fix` needs to take a file of tests apart.
import { kindOf, type Node } from './nodes.ts';

export type Parse = (path: string, text: string) => Node | undefined;

export interface TestFileRules {
  /** The name of the test, or of the group of tests, that a node defines. */
  testName(node: Node): string | undefined;
  /** Set where tests have titles in prose. It matches a blank in one, which a runner fills in. */
  titleBlank?: RegExp;
  /** A title as it is written, where that is no string. */
  computedTitle?(node: Node): string | undefined;
  /** These match kinds of node: what stands above a definition and belongs to it, if more than comments do, */
  leadsIn?: RegExp;
  /** what holds tests and goes with them, such as a loop, */
  wrappers?: RegExp;
  /** a constant, a helper or an import, and the parts of one that each declare a name. */
  declarations?: RegExp;
  declarators?: RegExp;
  /** For a declaration whose `name` field does not tell. */
  declaredNames?(node: Node): string[] | undefined;
  /** What a runner finds by its name, or by a mark in its text, with no test naming it. */
  hookName?: RegExp;
  hookMark?: RegExp;
  /** The name of a file that is imported by its folder's name. */
  folderModule?: string;
  /** What must stand where a test is taken out. */
  placeholder?: string;
  /** Mends a file once tests are taken out of it. */
  tidy?(text: string, before: string): string;
  /** Files that the project's build must compile before they run. */
  builtFirst?: RegExp;
  /** The test format of a runner that compiles tests itself, and the options that make it run one alone. */
  runner?: { format: string; onlyTest(id: string): string | undefined };
  inline?: InlineTests;
}

/** Tests that share a file with the fix. They are appended to whatever file a patch leaves there. */
export interface InlineTests {
  /** The tests of a source file, with none of its code, and the helpers that `onBase` lacks. */
  testsOf(parse: Parse, text: string, onBase?: string): string;
  /** The fixed file with the base's tests. */
  withBaseTests(onBase: string, fixed: string): string;
  /** Whether a test of this id can be in this source file. */
  mayHold(path: string, id: string): boolean;
  /** The same tests under names that the base's own do not have. */
  asAppendix(parse: Parse, tests: string): string;
  /** The id that a test has in the appendix. `at` is where it stands in `tests`. */
  idInAppendix(id: string, tests: string, at: number): string;
  isInAppendix(id: string): boolean;
}

export function nameOf(node: Node | null, pattern = /./): string | undefined {
  const name = node?.field('name')?.text();
  return name !== undefined && pattern.test(name) ? name : undefined;
}

export const identifiersIn = (node: Node): string[] =>
  /identifier(_pattern)?$/.test(kindOf(node)) ? [node.text()] : node.children().flatMap(identifiersIn);

/** The nodes of these kinds that stand right above a node, nearest first. */
export function leadsInto(node: Node, kinds = /comment$/): Node[] {
  const leads: Node[] = [];
  for (let [next, above] = [node, node.prev()]; above; [next, above] = [above, above.prev()]) {
    const { start, end } = above.range();
    const trailsCode = above.prev()?.range().end.line === start.line && !kinds.test(kindOf(above.prev()));
    if (!kinds.test(kindOf(above)) || next.range().start.line - end.line > 1 || trailsCode) break;
    leads.push(above);
  }
  return leads;
}
