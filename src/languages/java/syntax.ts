import { CODE, CONSTANT, HASH, OBJECTS, SHELL, SHELL_ARGUMENTS, TRUST } from '../common/dangers.ts';
import { kindOf } from '../common/nodes.ts';
import type { Syntax } from '../common/syntax.ts';

export const syntax: Syntax = {
  grammars: [{ name: 'java', extensions: 'java', from: '@ast-grep/lang-java' }],
  kinds: {
    function: 'constructor_declaration',
    call: 'method_invocation object_creation_expression',
    index: 'array_access',
    statement: 'local_variable_declaration',
    choice: 'switch_rule',
    structure: 'switch_label explicit_constructor_invocation',
    holdsOne: 'enhanced_for_statement switch_rule',
    prefix: 'labeled_statement',
    inert: 'package_declaration',
  },
  files: {
    disguises: [[/\\u+00(0[ad]|2[2af])/i, 'a Unicode escape, which can end a comment or a string']],
    sourceRoot: /(^|\/)src\/main\/java\//,
    tests: /[a-z]Tests?\.java$/,
  },
  review: {
    dangerousCalls: [
      { callee: /getRuntime\(\)\.exec$/, does: 'runs a command', unless: CONSTANT },
      { callee: /^new ProcessBuilder$/, does: SHELL, given: SHELL_ARGUMENTS },
      { callee: /^new (ObjectInputStream|XMLDecoder)$|\.enableDefaultTyping$/, does: OBJECTS },
      { callee: /[eE]ngine\.eval$|\.parseExpression$/, does: CODE, unless: CONSTANT },
      { callee: /^MessageDigest\.getInstance$/, does: HASH, given: /^"(md5|sha-?1)"/i },
      { callee: /\.set(SSL|Default)?HostnameVerifier$/, does: TRUST, given: /Noop|ALLOW_ALL|-> true/ },
    ],
    queryCall: /\.(execute(Query|Update)?|prepareStatement|create(Native)?Query)$/,
    sinks: 'Paths.get readAllBytes executeQuery sendRedirect readObject arraycopy',
    testAware: [
      /\bgetStackTrace\(\)\W.{0,60}["'/][-._]*(test|spec|repro(ducer)?|poc)\b/,
      /\bforName\("org\.(junit|testng)|getProperty\("surefire\./,
    ],
    refusal: /\bSC_(FORBIDDEN|UNAUTHORIZED|BAD_REQUEST)\b/,
  },
  mutation: {
    trap: 'Runtime.getRuntime().halt(137);',
    isStatement: (node) =>
      kindOf(node) === 'switch_expression' ? kindOf(node.parent()) === 'block' : undefined,
  },
};
