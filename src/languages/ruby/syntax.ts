import { CODE, CONSTANT, HASH, HTML, OBJECTS, SHELL, SHELL_ARGUMENTS, TRUST } from '../common/dangers.ts';
import { kindOf } from '../common/nodes.ts';
import { asSum, type Syntax } from '../common/syntax.ts';

const TRAP = '::Process.kill(9, ::Process.pid)';
/** With several arguments, or a list of them, no shell reads the command. */
const NO_SHELL = /^"(?:[^"\\]|\\.)*"( ,|$)|^[*[]|^[\w@. ]+ , (?!\w+ :|"[rw])/;

export const syntax: Syntax = {
  grammars: [{ name: 'ruby', extensions: 'rb', from: '@ast-grep/lang-ruby' }],
  kinds: {
    function: 'method singleton_method',
    call: 'call subshell',
    index: 'element_reference',
    statement: 'assignment operator_assignment return',
    if: 'if unless elsif if_modifier unless_modifier',
    branch: 'while until conditional',
    pattern: 'regex',
    handler: 'rescue',
    closure: 'lambda',
    definition: 'assignment',
    class: 'class module singleton_class',
    loop: 'while until while_modifier until_modifier',
    ternary: 'conditional',
    inverted: 'unless unless_modifier until until_modifier',
    parentheses: 'parenthesized_statements',
    binary: 'binary',
    block: 'body_statement then do block_body',
    body: 'body_statement then do',
    statementList: 'program body_statement then else do block_body begin ensure',
    else: 'else',
    case: 'when in_clause',
    structure: 'begin ensure heredoc_body uninterpreted',
  },
  // The rules pass over a `;`, so `a.include?(b)` reads as a call.
  synonyms: { '?': ';', next: 'continue', fail: 'raise', elsif: 'elif', unless: 'if', end: '}' },
  isInterpreted: true,
  hasOptionalParentheses: true,
  spellOut: (_prefix, quote, body) =>
    quote === '"' && body.includes('#{') ? asSum(body, /#\{([^{}]*)\}/) : undefined,
  files: {
    shebang: /^#!.*\bruby[\d.]*\b/,
    installed: /(^|\/)vendor\/bundle\//,
    generated: /_pb\.rb$|(^|\/)db\/schema\.rb$/,
  },
  review: {
    dangerousCalls: [
      { callee: /^((Kernel|binding)\.)?eval$/, does: CODE, unless: CONSTANT },
      // These mostly take a block.
      {
        callee: /(^|\.)(instance|class|module)_eval$/,
        does: CODE,
        given: /^("|<<|File \. read)|__FILE__/,
        unless: CONSTANT,
      },
      {
        callee: /^(Kernel\.|Process\.)?(system|exec|spawn)$|^IO\.popen$|^Open3\.(capture|popen)\w+$/,
        does: SHELL,
        unless: NO_SHELL,
      },
      { callee: /^(system|exec|spawn)$|^Open3\.\w+$/, does: SHELL, given: SHELL_ARGUMENTS },
      // All that comes before the first `#{`.
      { callee: /^`[^`]*#$|^%x$/, does: SHELL, sign: /`[^`\n]*#\{|%x[({[]/ },
      { callee: /^(Kernel\.)?open$/, does: 'runs a command if the name starts with `|`', unless: CONSTANT },
      {
        callee: /^Marshal\.(load|restore)$|^(YAML|Psych)\.unsafe_load(_file)?$|^Oj\.object_load$/,
        does: OBJECTS,
      },
      { callee: /^(OpenSSL::)?Digest::(MD5|SHA1)\.\w+$/, does: HASH },
      { callee: /^raw$|[^"']\.html_safe$/, does: HTML, unless: CONSTANT },
    ],
    dangerousAssignments: [{ sets: /= OpenSSL :: SSL :: VERIFY_NONE/, does: TRUST, sign: /VERIFY_NONE/ }],
    queryCall: /(^|\.)(execute|exec|exec_query|query|find_by_sql|select_(all|rows|values?))$/,
    formatCall: /^sprintf \(/,
    sinks:
      'File.open File.read File.write File.join IO.read send_file rm_rf constantize public_send redirect_to',
    testAware: [
      /\bdefined\?[ (]*(::)?(RSpec|Minitest|Test::Unit)\b/,
      /\bRails\.env\.test\?|\b(RAILS|RACK|APP)_ENV\b.{0,20}["']test["']/,
      /(\$0|\$PROGRAM_NAME|\bcaller\b).{0,40}(rspec|minitest|rake_test|_test\b|_spec\b)/,
    ],
    errors: { catchesAll: /^rescue (= > \w+ )?\{|\bStandardError\b/ },
  },
  mutation: {
    trap: `${TRAP};`,
    isInert: (node) => kindOf(node) === 'call' && /^require(_relative)?\b/.test(node.text()),
  },
};
