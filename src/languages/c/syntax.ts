import { CONSTANT, SHELL, TEMPORARY, TRUST } from '../common/dangers.ts';
import { kindOf, type Node } from '../common/nodes.ts';
import type { Syntax } from '../common/syntax.ts';

/** The name is inside the declarators of the pointers that the function returns. */
function declaredName(node: Node): string | undefined {
  const declarator = node.field('declarator')?.text();
  return declarator && /([\w:~]+|operator\W+?)\s*\((?!\s*\*)/.exec(declarator.slice(0, 300))?.[1];
}

const isPrototype = (node: Node): boolean =>
  kindOf(node) === 'declaration' &&
  kindOf(node.field('declarator')) === 'function_declarator' &&
  !node.ancestors().some((outer) => /^(function_definition|lambda_expression)$/.test(kindOf(outer)));

/** C cleans up after an error in the code that a `goto` leads to. */
const followsLabel = (statement: Node): boolean =>
  [statement.parent(), ...statement.prevAll()].some(
    (other) => kindOf(other) === 'labeled_statement' && kindOf(other?.parent()) === 'compound_statement',
  );

export const syntax: Syntax = {
  grammars: [
    { name: 'c', extensions: 'c', from: '@ast-grep/lang-c' },
    { name: 'cpp', extensions: 'h cc cpp cxx hh hpp', from: '@ast-grep/lang-cpp' },
  ],
  kinds: {
    statement: 'declaration',
    definition: 'init_declarator preproc_def',
    parentheses: 'condition_clause',
    block: 'compound_statement',
    body: 'compound_statement',
    case: 'case_statement',
    step: 'for_range_loop',
    structure: 'preproc_*',
    holdsOne: 'for_range_loop',
    inert: 'preproc_include',
  },
  hasMacros: true,
  functionName: declaredName,
  review: {
    dangerousCalls: [
      { callee: /^(std::)?(gets|vsprintf|stpcpy|wcscpy|wcscat)$/, does: 'writes with no bound' },
      { callee: /^(std::)?sprintf$/, does: 'writes with no bound', given: /%-?\d*s/ },
      { callee: /^(std::)?(strcpy|strcat)$/, does: 'writes with no bound', unless: / , "[^"]*"$/ },
      { callee: /^(std::)?[fs]?scanf$/, does: 'writes with no bound', given: /%s|%\[/ },
      { callee: /^(std::)?(system|popen)$/, does: SHELL, unless: CONSTANT },
      { callee: /^(std::)?printf$/, does: 'takes its format from a variable', given: /^[a-z]\w*$/ },
      { callee: /^alloca$/, does: 'takes stack space with no check', unless: /^\d+$/ },
      { callee: /^(std::)?(mktemp|tmpnam|tempnam)$/, does: TEMPORARY },
      { callee: /^SSL(_CTX)?_set_verify$/, does: TRUST, given: /SSL_VERIFY_NONE/ },
    ],
    sinks: 'memcpy memmove memset strcpy strncpy strcat malloc realloc calloc alloca',
    testAware: [
      /\b(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION|__SANITIZE_ADDRESS__|RUNNING_ON_VALGRIND|no_sanitize(_address)?|__[a-z]*san_default_options|__lsan_(disable|ignore_object|is_turned_off))\b|__has_feature\(\w+_sanitizer\)/,
    ],
    errors: {
      catchesAll: /^catch \( \. \. \./,
      discardingStatement: /^signal \( SIG(SEGV|ABRT|BUS|FPE) ,/,
      droppedResult: /^\( void \) (.*\))$/,
    },
  },
  mutation: {
    logic: { true: '1', false: '0', not: '!' },
    trap: '__builtin_trap();',
    isInert: isPrototype,
    isCleanup: followsLabel,
  },
};
