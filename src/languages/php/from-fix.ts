import { nameOf, type TestFileRules } from '../common/test-files.ts';

const isMarked = (text = ''): boolean => /@test\b|#\[(?:[^\]\n]{0,200}[\s,\\])?Test[\],]/.test(text);

export const testFiles: TestFileRules = {
  testName(node) {
    if (node.kind() !== 'method_declaration') return undefined;
    const comment = node.prev()?.kind() === 'comment' ? node.prev()?.text() : '';
    return nameOf(node, isMarked(comment) || isMarked(node.child(0)?.text()) ? /./ : /^test/);
  },
  wrappers: /^class_declaration$/,
};
