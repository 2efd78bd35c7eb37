/**
 * Each role that a node can play, with the kinds that several tree-sitter grammars give it. A language adds its own.
 * Spaces part the kinds. In the roles after `attribute`, `*` stands for any letters.
 */
export const USUAL_KINDS = {
  function: 'function_declaration function_definition method_declaration',
  /** A function that is an expression, and is named by what holds it. */
  functionValue: '',
  call: 'call_expression new_expression',
  index: 'subscript_expression index_expression',
  /** One with no statement inside it. */
  statement: 'expression_statement return_statement throw_statement',
  /** Has the fields `condition`, `consequence` or `body`, and perhaps `alternative`. */
  if: 'if_statement',
  /** The others whose `condition` may guard code. */
  branch: 'while_statement ternary_expression',
  assertion: 'assert_statement',
  pattern: '',
  handler: 'catch_clause',
  comment: 'comment line_comment block_comment',
  identifier: 'identifier',
  attribute: '',

  /** A function that always counts as part of the one around it. */
  closure: 'lambda_expression',
  /** A function whose `body` may be one expression. It needs `trapAround`. */
  shortFunction: '',
  /** Gives its name to a function that it holds. */
  namesValue: 'variable_declarator assignment_expression pair',
  /** Of a variable or a constant. */
  definition: 'variable_declarator',
  valueList: 'expression_list',
  class: 'class_declaration',

  loop: 'while_statement do_statement',
  ternary: 'ternary_expression conditional_expression',
  /** Lets a value through only where its condition holds. */
  filter: '',
  /** An `if` or a loop whose body runs where the condition is false, such as `unless`. */
  inverted: '',
  parentheses: 'parenthesized_expression',
  /** A condition that declares a name, and so is more than true or false. */
  binding: 'declaration',
  binary: 'binary_expression',
  /** One with no `operator` field. */
  negation: '',

  block: 'block',
  /** A statement's own lines end where this starts. */
  body: '*block',
  /** Where the grammar has no kind for a statement: each named child of these is one. */
  statementList: '',
  /** Its statements are known by their indentation. */
  indented: '',
  else: 'else_clause',
  case: '',
  /** The others whose body is one way among several. */
  choice: '',
  throw: 'throw_statement',
  /** Any statement that runs, besides those of `statement`. */
  step: '*_statement',
  /** No line of its own runs, as none does of a function, class, block, `else`, case or handler. */
  structure: 'labeled_statement empty_statement try_statement finally_clause class_body decorator *_item',
  /** A statement may stand alone in it, with no braces. */
  holdsOne: 'if_statement for_statement while_statement do_statement else_clause',
  /** Nothing may come between it and its statement, as a label must stay on its loop. */
  prefix: '',
  /** It can come and go with no effect on a program that still builds. */
  inert: 'import_statement import_declaration interface_declaration',
  string: '*string *string_literal',
  /** What stands between the quotes of a string or a regular expression. */
  stringContent: 'string_content string_fragment',
};

export type NodeRole = keyof typeof USUAL_KINDS;
