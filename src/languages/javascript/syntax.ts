import { CODE, CONSTANT, HASH, HTML, OBJECTS, SHELL, TRUST } from '../common/dangers.ts';
import { isLoneString, kindOf, type Node } from '../common/nodes.ts';
import { asSum, type Syntax } from '../common/syntax.ts';

const TRAP = `Function('process.kill(process.pid, 9)')()`;
const TEMPLATE_HOLE = /(?<!\\)\$\{((?:[^{}]|\{[^{}]*\})*)\}/;

/** Such as `app.get /users`. Routes share no variables and no checks, so each is a function of its own. */
function routeName(list: Node | null): string | undefined {
  if (list?.kind() !== 'arguments') return undefined;
  const route = /^["'`](\/.{0,100})["'`]$/.exec(list.child(1)?.text() ?? '')?.[1];
  const callee = route && list.parent()?.field('function')?.text().slice(-100);
  const method = callee && /[\w$]*\.(get|post|put|patch|delete|del|all|use)$/.exec(callee)?.[0];
  return method && `${method} ${route}`;
}

function functionName(node: Node): string | undefined {
  const holder = node.parent();
  const assigned = kindOf(holder) === 'assignment_expression' ? holder?.field('left')?.text() : undefined;
  return assigned?.replace('.prototype.', '.') ?? routeName(holder);
}

export const syntax: Syntax = {
  grammars: [
    { name: 'JavaScript', extensions: 'js cjs mjs jsx' },
    { name: 'TypeScript', extensions: 'ts cts mts' },
    { name: 'Tsx', extensions: 'tsx' },
  ],
  kinds: {
    function: 'generator_function_declaration method_definition',
    functionValue: 'function_expression arrow_function',
    statement: 'lexical_declaration variable_declaration',
    pattern: 'regex',
    closure: 'generator_function',
    shortFunction: 'arrow_function',
    namesValue: '*field_definition export_statement',
    definition: '*field_definition',
    class: 'class',
    block: 'statement_block',
    case: 'switch_case switch_default',
    structure: 'export_statement',
    holdsOne: 'for_in_statement with_statement',
    prefix: 'export_statement labeled_statement',
    inert: 'ambient_declaration type_alias_declaration type_annotation',
    stringContent: 'regex_pattern',
  },
  isInterpreted: true,
  functionName,
  spellOut(tag, quote, body) {
    if (quote !== '`') return undefined;
    // A tag gets the values apart from the text.
    return tag ? `${tag}()` : asSum(body, TEMPLATE_HOLE);
  },
  files: {
    shebang: /^#!.*\bnode(js)?\b/,
    lineEnds: /\r(?!\n)|[\u2028\u2029]/g,
    disguises: [
      [/[\u2028\u2029]/, 'a Unicode line separator, which can end a comment where a diff shows no end'],
    ],
    installed: /(^|\/)(node|bower)_(modules|components)\//i,
    tests: /(^|\/)(\w*[-_])?__(tests|mocks)__\//i,
    generated: /[.-](min|bundle|umd|d)\.\w+$/,
    typesOnly: /\.d\.[cm]?ts$/,
  },
  review: {
    dangerousCalls: [
      { callee: /^((globalThis|window)\.)?eval$/, does: CODE, unless: CONSTANT },
      { callee: /^(new )?Function$/, does: CODE, unless: /(^|, )"[^"]*"$/ },
      { callee: /^(vm\.)?runIn(This|New)?Context$|^new vm\.Script$/, does: CODE },
      {
        callee: /^((child_?[pP]rocess|cp|require\(.*\))\.)?exec(Sync|Async)?$/,
        does: SHELL,
        unless: CONSTANT,
        inFile: /child_process/,
      },
      {
        callee: /(^|\.)(spawn|execFile)(Sync)?$/,
        does: SHELL,
        given: /\bshell : true/,
        unless: /^"[^"]*"( , \[( "[^"]*"( ,)?)* \])? , \{/,
      },
      {
        callee: /^(new )?Buffer$|^Buffer\.allocUnsafe(Slow)?$/,
        does: 'may hand out memory that was not cleared',
        unless: CONSTANT,
      },
      { callee: /^document\.write(ln)?$|\.insertAdjacentHTML$/, does: HTML, unless: CONSTANT },
      { callee: /(^|\.)unserialize$/, does: OBJECTS },
      { callee: /(^|\.)createHash$/, does: HASH, given: /^"(md5|sha1)"/i },
      { callee: /(^|\.| )(Agent|request|get|connect)$/, does: TRUST, given: /rejectUnauthorized : false/ },
    ],
    dangerousAssignments: [
      { sets: /NODE_TLS_REJECT_UNAUTHORIZED = "?0/, does: TRUST, sign: /NODE_TLS_REJECT_UNAUTHORIZED/ },
      {
        sets: /\. (inner|outer)HTML \+?= (?!"[^"]*"$|.*(escape|sanitize))/,
        does: HTML,
        sign: /\.(inner|outer)HTML\s*\+?=/,
      },
    ],
    queryCall: /\.(query|execute|exec|raw|prepare|get|all|run|each|\$(query|execute)RawUnsafe)$/,
    harmlessValue: /^Number \(/,
    sinks: 'readFileSync writeFileSync createReadStream createWriteStream unlinkSync execSync RegExp',
    testAware: [
      /\b(JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST(_\w+_ID)?)\b/,
      /\b(NODE_ENV|npm_lifecycle_event)\b.{0,20}["'`]test(ing)?["'`]|["']test["'].{0,20}\bNODE_ENV\b/,
      /\btypeof (global\.|globalThis\.)?(jest|describe|it|vi|expect)\b\s*[!=]=/,
      /\b(argv|execArgv|require\.main|module\.parent|\.stack)\W.{0,60}["'/][-._]*(test|spec|repro(ducer)?|poc|jest|mocha|vitest)\b/,
    ],
    errors: {
      discardingCall:
        /\. catch \( (\( \w* ?\)|\w+) = > (\{ \}|null|undefined) \)$|\. catch \( function \( \w* ?\) \{ \} \)$/,
    },
  },
  mutation: {
    trap: `${TRAP};`,
    trapAround: [`(${TRAP}, `, ')'],
    isInert: isLoneString,
  },
};
