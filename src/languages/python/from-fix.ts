import { kindOf } from '../common/nodes.ts';
import { identifiersIn, nameOf, type TestFileRules } from '../common/test-files.ts';

export const testFiles: TestFileRules = {
  testName(node) {
    if (node.parent()?.kind() === 'decorated_definition') return undefined;
    const defined = node.kind() === 'decorated_definition' ? node.field('definition') : node;
    if (defined?.kind() === 'class_definition') return nameOf(defined, /^Test|Tests?(Case)?$/);
    return defined?.kind() === 'function_definition' ? nameOf(defined, /^test/) : undefined;
  },
  wrappers: /^(for|if)_statement$/,
  declarations:
    /^((function|class|decorated)_definition|expression_statement|assignment|import_from_statement)$/,
  declarators: /_definition$|^assignment$/,
  declaredNames(node) {
    if (node.kind() === 'import_from_statement') return node.children().slice(2).flatMap(identifiersIn);
    const target = node.kind() === 'assignment' && node.field('left');
    if (!target) return undefined;
    // To set a part of something declares nothing.
    return /^(attribute|subscript)$/.test(kindOf(target)) ? [] : identifiersIn(target);
  },
  hookName: /^pytest/i,
  hookMark: /\bautouse\b|__future__/,
  folderModule: '__init__',
  // A class cannot be empty.
  placeholder: 'pass',
};
