import { kindOf, type Node } from '../common/nodes.ts';
import { identifiersIn, type TestFileRules } from '../common/test-files.ts';

const TEST_CALL = /^(\w+\.)?[xf]?(it|test|specify|describe|context|suite)\b/;

const calleeOf = (node: Node | null): string =>
  (kindOf(node) === 'call_expression' && node?.field('function')?.text()) || '';

/** None unless it is a call that defines a test. */
const argumentsOf = (call: Node | null): Node[] =>
  (TEST_CALL.test(calleeOf(call)) ? (call?.field('arguments')?.children() ?? []) : []).filter((each) =>
    each.isNamed(),
  );

export const testFiles: TestFileRules = {
  testName(node) {
    const statement = node.kind() === 'expression_statement' ? node.child(0) : null;
    const [title, ...rest] = argumentsOf(
      statement?.kind() === 'await_expression' ? statement.child(1) : statement,
    );
    if (!title || !kindOf(title).endsWith('string') || rest.length === 0) return undefined;
    return title
      .text()
      .slice(1, -1)
      .replace(/\\(['"`\\])/g, '$1');
  },
  titleBlank: /\$\{[^}]*\}|%[sdijop]/,
  computedTitle(node) {
    const [title, ...rest] = /\.(before|after)/.test(calleeOf(node)) ? [] : argumentsOf(node);
    return rest.some((each) => kindOf(each).includes('function')) ? title?.text() : undefined;
  },
  wrappers: /^(for|for_in|while|if|expression)_statement$/,
  declarations: /^((lexical|variable|(generator_)?function|class)_declaration|import_statement)$/,
  declarators: /_declarator$/,
  declaredNames: (node) => (node.kind() === 'import_statement' ? identifiersIn(node) : undefined),
  folderModule: 'index',
  builtFirst: /\.[cm]?tsx?$/,
};
