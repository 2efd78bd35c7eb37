import { CODE, CONSTANT, HASH, OBJECTS, SHELL, TRUST } from '../common/dangers.ts';
import { asSum, type Syntax } from '../common/syntax.ts';

// Where the POSIX extension is missing, a shell sends the signal.
const KILL = String.raw`(\function_exists('posix_kill') ? \posix_kill(\getmypid(), 9) : \exec('kill -9 ' . \getmypid()))`;
const HOLE = /(?<!\\)((?<=\{)\$[^{}]+(?=\})|\$[A-Za-z_]\w*(?:->\w+|\[\w+\])?)/;

export const syntax: Syntax = {
  grammars: [{ name: 'php', extensions: 'php', from: '@ast-grep/lang-php' }],
  kinds: {
    call: 'function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression object_creation_expression',
    statement: 'echo_statement exit_statement unset_statement',
    if: 'else_if_clause',
    branch: 'conditional_expression',
    identifier: 'name variable_name',
    closure: 'anonymous_function arrow_function',
    definition: 'const_element property_element assignment_expression',
    class: 'trait_declaration enum_declaration',
    block: 'compound_statement colon_block switch_block',
    body: 'compound_statement',
    case: 'case_statement default_statement',
    choice: 'match_conditional_expression match_default_expression',
    throw: 'throw_expression',
    // No trap can stand before an `elseif`, or before what must come first in a file.
    structure: 'else_if_clause declare_statement namespace_definition named_label_statement',
    holdsOne: 'foreach_statement else_if_clause',
    inert: 'namespace_use_declaration',
  },
  synonyms: { '.': '+', '.=': '+=', die: 'exit', elseif: 'elif', $this: 'this' },
  isInterpreted: true,
  spellOut: (prefix, quote, body) => (quote === '"' && prefix === '' ? asSum(body, HOLE) : undefined),
  files: { shebang: /^#!.*\bphp[\d.]*\b/, tests: /(^|\/)Tests\/.*\.php$|[a-z]Test\.php$/ },
  review: {
    dangerousCalls: [
      { callee: /^\\?(eval|create_function)$/, does: CODE, unless: CONSTANT },
      { callee: /^\\?(system|exec|shell_exec|passthru|popen)$/, does: SHELL, unless: CONSTANT },
      {
        callee: /^\\?proc_open$|::fromShellCommandline$/,
        does: SHELL,
        unless: /^(\[|array \(|"[^"]*"( ,|$))/,
      },
      { callee: /^\\?unserialize$/, does: OBJECTS, unless: /"allowed_classes" = > (false|\[)/ },
      { callee: /^\\?(md5|sha1)(_file)?$/, does: HASH },
      { callee: /^\\?hash$/, does: HASH, given: /^"(md5|sha1)"/i },
      { callee: /^\\?curl_setopt$/, does: TRUST, given: /CURLOPT_SSL_VERIFY(PEER|HOST) , (false|0)$/i },
      {
        callee: /^\\?simplexml_load_(string|file)$|->loadXML$/,
        does: 'lets XML name files to read',
        given: /\bLIBXML_NOENT\b/,
      },
    ],
    dangerousAssignments: [
      {
        sets: /("verify_peer(_name)?"|CURLOPT_SSL_VERIFY(PEER|HOST)) = > (false|0)\b/,
        does: TRUST,
        sign: /verify_peer|CURLOPT_SSL_VERIFY/,
      },
    ],
    queryCall:
      /(->|::)(query|exec|prepare|executeQuery|executeStatement|get_results|raw)$|^\\?(mysqli|pg)_query$/,
    queryComesSecond: /(mysqli|pg)_query$/,
    formatCall: /^(\\ )?sprintf \(/,
    harmlessValue: /^(\( (int|float) \)|intval \(|count \()|^(self|static) :: [A-Z][A-Z\d_]+$|-> prefix$/,
    sinks:
      'file_get_contents file_put_contents readfile fopen unlink move_uploaded_file extractTo unserialize shell_exec passthru proc_open mysqli_query',
    testAware: [
      /\bPHPUNIT_COMPOSER_INSTALL\b|__PHPUNIT_PHAR__|\brunningUnitTests\(/,
      /\bclass_exists\(\s*['"]?\\{0,2}PHPUnit[\\_]/,
      /\b(argv|SCRIPT_NAME|debug_backtrace)\b.{0,60}\b(phpunit|PHPUnit)\b/,
    ],
    refusal: /\bhttp_response_code\(\s*4\d\d|\babort\(\s*4\d\d|\bwp_die\(/,
    errors: { catchesAll: /\bThrowable\b/ },
  },
  mutation: { trap: `${KILL};` },
};
