import { CONSTANT, SHELL, TRUST } from '../common/dangers.ts';
import { isField, kindOf, type Node } from '../common/nodes.ts';
import type { Syntax } from '../common/syntax.ts';

/** The item that an attribute makes a test. */
function testAfter(attribute: Node): Node | null {
  if (kindOf(attribute) !== 'attribute_item') return null;
  if (!/^#\[(?:(?:\w+::)?test\b|cfg\((?:all\()?test\b)/.test(attribute.text())) return null;
  let item = attribute.next();
  while (item && /attribute|comment/.test(kindOf(item))) item = item.next();
  // A statement that only tests compile is the product's business.
  return /_item$|^use_|^macro_/.test(kindOf(item)) ? item : null;
}

function isStatement(node: Node): boolean {
  const around = kindOf(node.parent());
  return (
    around === 'block' ||
    (around === 'else_clause' && kindOf(node) === 'if_expression') ||
    (around === 'match_arm' && isField(node, 'value'))
  );
}

export const syntax: Syntax = {
  grammars: [{ name: 'rust', extensions: 'rs', from: '@ast-grep/lang-rust' }],
  kinds: {
    function: 'function_item',
    call: 'macro_invocation',
    statement: 'let_declaration',
    if: 'if_expression',
    branch: 'while_expression',
    attribute: 'attribute_item',
    closure: 'closure_expression',
    definition: 'const_item static_item',
    loop: 'while_expression',
    filter: 'match_pattern',
    binding: 'let_condition let_chain',
    choice: 'match_arm let_declaration',
    structure: 'match_pattern',
    holdsOne: 'match_arm',
    inert: 'use_declaration',
  },
  lastUnread: testAfter,
  review: {
    dangerousCalls: [
      { callee: /(^|::)transmute(_copy)?(::<.*>)?$/, does: 'goes around the checks of types' },
      {
        callee:
          /\.(get_unchecked(_mut)?|set_len|unwrap_unchecked)$|(^|::)from_(raw_parts(_mut)?|utf8_unchecked)$/,
        does: 'trusts its caller and checks nothing',
      },
      { callee: /mem::(uninitialized|zeroed)(::<.*>)?$/, does: 'makes a value that may not be valid' },
      { callee: /Command::new\("(\/bin\/)?(ba)?sh"\)\.args$/, does: SHELL, given: /"-c" , (?!"[^"]*" \])/ },
      { callee: /Command::new\("(\/bin\/)?(ba)?sh"\)\.arg\("-c"\)\.arg$/, does: SHELL, unless: CONSTANT },
      { callee: /\.danger_accept_invalid_(certs|hostnames)$/, does: TRUST, given: /^true/ },
    ],
    sinks: 'read_to_string with_capacity get_unchecked set_len copy_from_slice',
    testAware: [
      /\bNEXTEST\b/,
      /\bcfg!\((not\()?(test|fuzzing)\)|#\[cfg\((not\()?fuzzing\)|#\[cfg\(not\(test\)\)\]/,
    ],
    errors: {
      discardingStatement: /^(_ = )?(\w+ :: )*catch_unwind \(/,
      droppedResult: /^(.*\)) \. (?:ok|unwrap_or_default) \( \)$/,
      checkedResult: /\?$|\. (unwrap|expect) \(/,
    },
  },
  mutation: { trap: 'if true { ::std::process::abort(); };', isStatement },
};
