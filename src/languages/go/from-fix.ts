import { nameOf, type TestFileRules } from '../common/test-files.ts';

/** Go refuses an import that nothing uses. */
function withoutUnusedImports(text: string, before: string): string {
  return text.replace(
    /^(?:import)?[ \t]+(?:(\w+) )?"([^"\n]+)"\r?\n/gm,
    (line, alias: string | undefined, path: string) => {
      const name = alias ?? /(\w+)(?:[/.]v\d+)?$/.exec(path.replace(/[/.]v\d+$/, ''))?.[1] ?? '';
      const isUsedIn = (code: string): boolean =>
        new RegExp(String.raw`(?<![\w./])${name}\.\w`).test(code.replace(/^\s*\/\/.*/gm, ''));
      return isUsedIn(before) && !isUsedIn(text) ? '' : line;
    },
  );
}

export const testFiles: TestFileRules = {
  testName: (node) =>
    node.kind() === 'function_declaration'
      ? nameOf(node, /^(Test(?!Main$)|Fuzz|Example|Benchmark)/)
      : undefined,
  declarations: /^(var|const|function|type)_declaration$/,
  declarators: /_spec(_list)?$/,
  hookName: /^TestMain$/,
  tidy: withoutUnusedImports,
  runner: {
    format: 'go',
    onlyTest(id) {
      const name = / > (\w+)/.exec(id)?.[1];
      return name && `-run '^${name}$'`;
    },
  },
};
