import { CONSTANT, HASH, SHELL, SHELL_ARGUMENTS, TRUST } from '../common/dangers.ts';
import { kindOf } from '../common/nodes.ts';
import type { ErrorSigns, Syntax } from '../common/syntax.ts';

const SILENT_RECOVERY = /^if (\w+ := recover \( \) \w+|recover \( \)) != nil \{ (_ = \w+ |return )?\}$/;

const errors: ErrorSigns = {
  discardingStatement: /^(_ = )?recover \( \)$/,
  keptError: /^(?:\w+ , )*\w*[eE]rr :?= (.*)$/,
  isSilentBranch: ({ whole, condition, consequence, head }, asTokens) =>
    (whole.includes('recover') && SILENT_RECOVERY.test(asTokens(whole))) ||
    (/^\w*[eE]rr != nil$/.test(asTokens(condition)) &&
      /^\{ (return nil )?\}$/.test(asTokens(consequence)) &&
      /\berror \{/.test(head)),
};

export const syntax: Syntax = {
  grammars: [{ name: 'go', extensions: 'go', from: '@ast-grep/lang-go' }],
  kinds: {
    index: 'slice_expression',
    statement: 'short_var_declaration assignment_statement',
    closure: 'func_literal',
    definition: 'const_spec var_spec',
    block: 'statement_list',
    case: 'expression_case default_case type_case',
    step: 'var_declaration',
    structure: 'communication_case',
    prefix: 'labeled_statement',
    inert: 'package_clause',
    stringContent: '*_string_literal_content',
  },
  review: {
    dangerousCalls: [
      { callee: /^exec\.Command(Context)?$/, does: SHELL, given: SHELL_ARGUMENTS },
      {
        callee: /^template\.(HTML|JS|URL|HTMLAttr)$/,
        does: 'marks text as needing no escaping',
        unless: CONSTANT,
      },
      { callee: /^unsafe\.(Pointer|Slice|String)$/, does: 'goes around the checks of types and bounds' },
      { callee: /^ssh\.InsecureIgnoreHostKey$/, does: 'accepts any host key' },
      { callee: /^(md5|sha1)\.(New|Sum)$/, does: HASH },
    ],
    dangerousAssignments: [{ sets: /InsecureSkipVerify [:=] true/, does: TRUST, sign: /InsecureSkipVerify/ }],
    queryCall: /\.(Query|QueryRow|Exec|Prepare)(Context)?$/,
    queryComesSecond: /Context$/,
    formatCall: /(^|\. )Sprintf \(/,
    harmlessValue: /^strconv \. Itoa \(/,
    sinks: 'filepath.Join ReadFile WriteFile ServeFile RemoveAll QueryRow',
    testAware: [
      /\bGO_ENV\b.{0,20}["`]test(ing)?["`]/,
      /\bos\.Args\W.{0,60}["'/][-._]*(test|spec|repro(ducer)?|poc)\b/,
      /\btesting\.Testing\(\)|\bflag\.Lookup\("test\./,
    ],
    refusal: /\b(http\.Error|Status(Forbidden|Unauthorized|BadRequest))\b/,
    errors,
  },
  mutation: {
    trap: 'func() { go func() { panic("trap") }(); select {} }();',
    isStatement: (node) => (kindOf(node.parent()) === 'for_clause' ? false : undefined),
  },
};
