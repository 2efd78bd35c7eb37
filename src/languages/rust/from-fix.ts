import { leadsInto, nameOf, type TestFileRules } from '../common/test-files.ts';
import { appendedTests } from './appended-tests.ts';

const LEADS_IN = /comment$|^attribute_item$/;

export const testFiles: TestFileRules = {
  testName: (node) =>
    node.kind() === 'function_item' &&
    leadsInto(node, LEADS_IN).some((lead) => /^#\[(\w+::)*test\b/.test(lead.text()))
      ? nameOf(node)
      : undefined,
  leadsIn: LEADS_IN,
  wrappers: /^mod_item$/,
  declarations: /^(const|static|function)_item$/,
  folderModule: 'mod',
  runner: { format: 'cargo', onlyTest: (id) => (/^[\w:]+$/.test(id) ? `-- --exact ${id}` : undefined) },
  inline: appendedTests,
};
