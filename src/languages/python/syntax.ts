import { CODE, CONSTANT, HASH, OBJECTS, SHELL, TEMPORARY, TRUST } from '../common/dangers.ts';
import { isLoneString, kindOf, type Node } from '../common/nodes.ts';
import { asLiteral, asSum, type Syntax } from '../common/syntax.ts';

const TRAP = `__import__('os').kill(__import__('os').getpid(), 9)`;
const FORMAT_HOLE = /\{([^{}:!]*)[^{}]*\}/;
const RUNNER = String.raw`\b(pytest|unittest|jest|mocha|vitest|junit)\b`;

// The scanner keeps each open indent in a buffer of fixed size, and aborts the process once that is full.
// Python itself refuses more than 100 levels.
const MOST_INDENTS = 200;

function placeTrap(statement: Node, indent: string): [number, string] {
  const kind = kindOf(statement);
  if (kind === 'elif_clause') return ['elif'.length, ` ${TRAP}: pass\n${indent}elif`];
  return [0, /^(if|for|while|with|match)_statement$/.test(kind) ? `${TRAP}\n${indent}` : `${TRAP}; `];
}

export const syntax: Syntax = {
  grammars: [{ name: 'python', extensions: 'py', from: '@ast-grep/lang-python' }],
  kinds: {
    call: 'call',
    index: 'subscript',
    statement: 'raise_statement',
    if: 'elif_clause',
    handler: 'except_clause',
    closure: 'lambda',
    shortFunction: 'lambda',
    definition: 'assignment',
    class: 'class_definition',
    filter: 'assert_statement if_clause',
    binary: 'binary_operator comparison_operator',
    negation: 'not_operator',
    indented: 'block module',
    case: 'case_clause',
    throw: 'raise_statement',
    step: 'elif_clause',
    structure: 'global_statement nonlocal_statement pass_statement',
    inert: '*import_statement import_from_statement',
  },
  isInterpreted: true,
  isTooDeep: (text) => new Set(text.match(/(?<![^\n\r\f])(?:[ \t]|\\\r?\n)+/g)).size > MOST_INDENTS,
  lastUnread: (node) => (kindOf(node.child(0)) === 'string' ? node : null),
  spellOut(prefix, _quote, body) {
    if (!/^[rbuf]{1,2}$/i.test(prefix)) return undefined;
    return /f/i.test(prefix) ? asSum(body.replace(/\{\{|\}\}/g, ''), FORMAT_HOLE) : asLiteral(body);
  },
  files: {
    shebang: /^#!.*\bpython[\d.]*\b/,
    disguises: [
      [
        /^[ \t\f]*#.*?coding[:=][ \t]*(utf[-_]?7|u7|(raw[-_])?unicode|hz|iso[-_]?2022|cp(037|273|424|500|875|1026|1140)|ebcdic|ibm|punycode|idna)/i,
        'an encoding in which Python reads other code than is shown',
      ],
    ],
    installed: /(^|\/)site-packages\//i,
    tests: /(^|[/._-])conftest\.\w+$/,
    generated: /_pb2\.\w+$/,
  },
  review: {
    dangerousCalls: [
      { callee: /^(eval|exec)$/, does: CODE, unless: CONSTANT },
      { callee: /^os\.(system|popen)$|^subprocess\.get(status)?output$/, does: SHELL, unless: CONSTANT },
      {
        callee: /(^|\.)(run|call|check_call|check_output|Popen)$/,
        does: SHELL,
        given: /\bshell = True/,
        sign: /\bshell\s*=\s*True/,
        unless: CONSTANT,
      },
      {
        callee: /^(c?[pP]ickle|marshal|dill)\.loads?$|^jsonpickle\.decode$|^yaml\.unsafe_load(_all)?$/,
        does: OBJECTS,
      },
      { callee: /^yaml\.load(_all)?$/, does: OBJECTS, unless: /Safe|BaseLoader/ },
      { callee: /^(tempfile\.)?mktemp$/, does: TEMPORARY },
      { callee: /(^|\.)_create_unverified_context$/, does: TRUST },
      { callee: /\.(get|post|put|patch|delete|request|Client)$/, does: TRUST, given: /\bverify = False/ },
      { callee: /^hashlib\.(md5|sha1)$/, does: HASH, unless: /usedforsecurity = False/ },
    ],
    dangerousAssignments: [
      { sets: /\. check_hostname = False|= ssl \. CERT_NONE/, does: TRUST, sign: /check_hostname|CERT_NONE/ },
    ],
    queryCall: /\.(execute|executemany|executescript|raw)$/,
    sinks: 'rmtree extractall Popen subprocess.run subprocess.call check_output urlopen',
    testAware: [
      /\bPYTEST_(CURRENT_TEST|VERSION)\b/,
      /\bFLASK_ENV\b.{0,20}["']test(ing)?["']/,
      new RegExp(String.raw`${RUNNER}.{0,30}\bsys\.(modules|argv)|\bsys\.(modules|argv)\b.{0,30}${RUNNER}`),
    ],
    errors: {
      catchesAll: /^except :|\bBaseException\b/,
      discardingCall: /^(contextlib \. )?suppress \( (Base)?Exception \)$/,
    },
  },
  mutation: {
    logic: { true: 'True', false: 'False', not: 'not ' },
    conditionAt: { conditional_expression: 1, if_clause: 0, assert_statement: 0 },
    trap: TRAP,
    trapAround: [`(${TRAP}, `, ')[1]'],
    placeTrap,
    isInert: isLoneString,
  },
};
