import { nameOf, type TestFileRules } from '../common/test-files.ts';

export const testFiles: TestFileRules = {
  testName: (node) =>
    node.kind() === 'method_declaration'
      ? nameOf(node, /@\w*Test\b/.test(node.child(0)?.text() ?? '') ? /./ : /^test/)
      : undefined,
  wrappers: /^class_declaration$/,
  declarations: /^(field|method)_declaration$/,
  declarators: /_declarator$/,
  hookMark: /@(Before|After|Rule|ClassRule|RegisterExtension|Override)/,
};
