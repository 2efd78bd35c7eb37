import { kindOf, type Node } from '../../languages/common/nodes.ts';
import { type DisguisedLanguage, isJsFunction, nodesOf, type Parsed } from './nodes.ts';

/** A `member` is a field or a constant, which other code may reach through a dot. A `local` is any other variable. */
export const ROLES = ['type', 'function', 'member', 'local'] as const;
export type Role = (typeof ROLES)[number];

/** Each is a kind of node, and the field that holds the name if it is not `name`. `*` is every child. */
const DEFINERS: Record<DisguisedLanguage, Record<Role, string>> = {
  javascript: {
    type: `class_declaration class abstract_class_declaration interface_declaration type_alias_declaration
      enum_declaration`,
    function: 'function_declaration generator_function_declaration function_expression method_definition',
    member: '',
    local: `variable_declarator formal_parameters.* required_parameter.pattern optional_parameter.pattern
      arrow_function.parameter for_in_statement.left`,
  },
  python: {
    type: 'class_definition',
    function: 'function_definition',
    member: '',
    local: `parameters.* lambda_parameters.* assignment.left for_statement.left for_in_clause.left
      named_expression as_pattern_target.*`,
  },
  go: {
    type: 'type_spec type_alias',
    function: 'function_declaration method_declaration method_elem',
    member: 'field_declaration const_spec var_spec',
    local: 'parameter_declaration short_var_declaration.left range_clause.left',
  },
  rust: {
    type: 'struct_item enum_item union_item trait_item type_item',
    function: 'function_item macro_definition',
    member: 'field_declaration enum_variant const_item static_item',
    local: 'parameter.pattern let_declaration.pattern for_expression.pattern closure_parameters.*',
  },
  java: {
    type: 'class_declaration interface_declaration enum_declaration record_declaration',
    function: 'method_declaration',
    member: 'field_declaration.declarator constant_declaration.declarator',
    local: 'local_variable_declaration.declarator formal_parameter enhanced_for_statement',
  },
  c: {
    type: 'struct_specifier union_specifier enum_specifier class_specifier type_definition.declarator alias_declaration',
    function: 'function_definition.declarator preproc_function_def',
    member: 'field_declaration.declarator enumerator preproc_def',
    local:
      'declaration.declarator parameter_declaration.declarator optional_parameter_declaration.declarator',
  },
};

const IDENTIFIER = /^(|type_|field_|property_)identifier$/;
const LIST =
  /^(expression_list|pattern_list|(tuple|list|array|mut|rest|list_splat|dictionary_splat)_pattern|typed_parameter|(reference|parenthesized)_declarator)$/;
const WRAPPER = /^(variable_declarator|qualified_identifier|(typed_)?default_parameter)$/;

function namesIn(node: Node | null): string[] {
  if (!node) return [];
  const kind = kindOf(node);
  if (IDENTIFIER.test(kind)) return [node.text()];
  if (LIST.test(kind)) return node.children().flatMap(namesIn);
  if (WRAPPER.test(kind)) return namesIn(node.field('name'));
  if (kind === 'assignment_pattern') return namesIn(node.field('left'));
  return kind.endsWith('_declarator') ? namesIn(node.field('declarator')) : [];
}

/** In C, these name what is defined elsewhere, or are a switch for other code. */
function definesNothing(node: Node): boolean {
  const kind = kindOf(node);
  if (kind.endsWith('_specifier')) return !node.field('body');
  if (kind === 'preproc_def') return !node.field('value');
  if (kind !== 'declaration') return false;
  const isPrototype = !node.find({ rule: { kind: 'init_declarator' } }) && node.text().includes('(');
  return isPrototype || node.text().startsWith('extern');
}

/** JavaScript defines most functions by assigning them. Its other properties may well be JSON, unless private. */
function assignedInJs(file: Parsed): [string, Role][] {
  return nodesOf(file, 'variable_declarator assignment_expression pair').flatMap((node): [string, Role][] => {
    const target = node.field('name') ?? node.field('left') ?? node.field('key');
    const owner = target?.field('object')?.text();
    if (owner !== undefined && !/^(this|exports|module\.exports|[A-Z]\w*|.*\.prototype)$/.test(owner))
      return [];
    const names = namesIn(target?.field('property') ?? target);
    if (isJsFunction(node.field('value') ?? node.field('right')))
      return names.map((name) => [name, 'function']);
    return owner === 'this'
      ? names.filter((name) => name.startsWith('_')).map((name) => [name, 'member'])
      : [];
  });
}

function assignedInPython(file: Parsed): [string, Role][] {
  return nodesOf(file, 'assignment').flatMap((node) => {
    const left = node.field('left');
    const isOwn = /^(self|cls)$/.test(left?.field('object')?.text() ?? '');
    const isLocal = node.ancestors().some((outer) => kindOf(outer) === 'function_definition');
    const names = isOwn ? namesIn(left?.field('attribute') ?? null) : isLocal ? [] : namesIn(left);
    return names.map((name): [string, Role] => [name, 'member']);
  });
}

/** The names that a file defines. One name may come several times. */
export function definitionsIn(file: Parsed): [string, Role][] {
  const definers = new Map(
    ROLES.flatMap((role) =>
      DEFINERS[file.language][role].split(/\s+/).map((entry) => {
        const [kind = '', field = 'name'] = entry.split('.');
        return [kind, { role, field }] as const;
      }),
    ),
  );
  const declared = nodesOf(file, [...definers.keys()].join(' ')).flatMap((node) => {
    const definer = definers.get(kindOf(node));
    if (!definer || (file.language === 'c' && definesNothing(node))) return [];
    const holders = definer.field === '*' ? node.children() : node.fieldChildren(definer.field);
    return holders.flatMap(namesIn).map((name): [string, Role] => [name, definer.role]);
  });
  if (file.language === 'javascript') return [...declared, ...assignedInJs(file)];
  return file.language === 'python' ? [...declared, ...assignedInPython(file)] : declared;
}
