// Names that may be data though no string holds them, as when a serializer reads a field's name.
import { kindOf, type Node } from '../../languages/common/nodes.ts';
import { type DisguisedLanguage, isJsFunction, nodesOf, type Parsed } from './nodes.ts';

const texts = (nodes: (Node | null)[]): string[] => nodes.flatMap((node) => node?.text() ?? []);
const namesOf = (nodes: Node[]): string[] => texts(nodes.flatMap((node) => node.fieldChildren('name')));

function pythonFields(file: Parsed): string[] {
  // Dataclasses, enums, forms and models: a class with a decorator or a base may be any of these.
  const classes = nodesOf(file, 'class_definition').filter(
    (node) => node.field('superclasses') || kindOf(node.parent()) === 'decorated_definition',
  );
  const statements = classes.flatMap((node) => node.field('body')?.children() ?? []);
  const assignments = statements.map((node) => node.child(0)).filter((node) => kindOf(node) === 'assignment');
  // A web framework fills a handler's parameters from the request, by their names.
  const handlers = nodesOf(file, 'decorator')
    .filter((node) => /\.(route|get|post|put|patch|delete|command|task)\(/.test(node.text()))
    .map((node) => node.parent()?.field('definition')?.field('parameters') ?? null);
  return [
    ...texts(assignments.map((node) => node?.field('left') ?? null)).filter((name) => !name.startsWith('_')),
    ...texts(handlers).flatMap((text) => text.match(/\w+/g) ?? []),
  ];
}

function javaProperties(file: Parsed): string[] {
  const text = file.root.text();
  const isMapped = /\b(Serializable|jackson|gson|persistence|xml\.bind|springframework|ws\.rs)\b/.test(text);
  const accessors = namesOf(nodesOf(file, 'method_declaration')).filter((name) =>
    /^(get|set|is)[A-Z]/.test(name),
  );
  const properties = accessors.map((name) =>
    name.replace(/^(?:get|set|is)(.)/, (_, first: string) => first.toLowerCase()),
  );
  const fields = nodesOf(file, 'field_declaration')
    .filter((node) => (isMapped ? !/\bstatic\b/.test(node.text()) : /^public (?!static)/.test(node.text())))
    .flatMap((node) => node.fieldChildren('declarator'));
  const parameters = nodesOf(file, 'formal_parameter').filter(
    (node) => node.text().includes('@') || kindOf(node.parent()?.parent()) === 'record_declaration',
  );
  return [
    ...accessors,
    ...properties,
    ...namesOf([...fields, ...parameters, ...nodesOf(file, 'enum_constant')]),
  ];
}

const ON_THE_WIRE: Record<DisguisedLanguage, (file: Parsed) => string[]> = {
  javascript: (file) =>
    texts(
      nodesOf(file, 'pair')
        .filter((node) => !isJsFunction(node.field('value')) && kindOf(node.field('value')) !== 'identifier')
        .map((node) => node.field('key')),
    ),
  python: pythonFields,
  go: (file) => namesOf(nodesOf(file, 'field_declaration')).filter((name) => /^[A-Z]/.test(name)),
  rust: (file) =>
    /\b(Serialize|Deserialize|clap|structopt)\b/.test(file.root.text())
      ? namesOf(nodesOf(file, 'field_declaration enum_variant'))
      : [],
  java: javaProperties,
  c: () => [],
};

export const wireNames = (file: Parsed): string[] => ON_THE_WIRE[file.language](file);

/** What the file reaches through a dot, or makes a property of. */
export const membersUsed = (file: Parsed): string[] =>
  texts([
    ...nodesOf(
      file,
      'property_identifier shorthand_property_identifier shorthand_property_identifier_pattern field_identifier',
    ),
    ...nodesOf(file, 'attribute field_access').map((node) => node.field('attribute') ?? node.field('field')),
  ]);

/** Python's keyword arguments, each with what it is passed to. `dict(user_id=1)` makes data of one. */
export const keywordArguments = (file: Parsed): { name: string; callee: string }[] =>
  nodesOf(file, 'keyword_argument').map((node) => ({
    name: node.field('name')?.text() ?? '',
    callee: node.parent()?.parent()?.field('function')?.text().split('.').at(-1) ?? '',
  }));
