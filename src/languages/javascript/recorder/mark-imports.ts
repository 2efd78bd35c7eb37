// Tells the hook what a test file imports. The hook decides what is the project's.
import { isBuiltin } from 'node:module';
import { kindOf, type Node, partsOf } from '../../common/nodes.ts';
import { literal } from '../../common/regression.ts';
import type { MarkedFile } from './marks.ts';

const RUNNERS = /^(vitest|ava|tap|tape|mocha|chai|sinon|should|@jest\/globals)$/;

function isForeign(specifier: Node): boolean {
  const name = specifier.text().slice(1, -1);
  return kindOf(specifier) === 'string' && (isBuiltin(name) || RUNNERS.test(name));
}

/** The local names of an import, each with the name that it is exported by. */
function bindingsIn(clause: Node): [local: string, exported?: string][] {
  switch (kindOf(clause)) {
    case 'identifier':
      return [[clause.text(), 'default']];
    case 'namespace_import':
      return [[partsOf(clause)[0]?.text() ?? '', '*']];
    case 'import_require_clause':
      return [[partsOf(clause)[0]?.text() ?? '']];
    case 'import_specifier': {
      const name = clause.field('name')?.text() ?? '';
      return /^type\s/.test(clause.text())
        ? []
        : [[clause.field('alias')?.text() ?? name, name.replace(/["']/g, '')]];
    }
    default:
      return partsOf(clause).flatMap(bindingsIn);
  }
}

/** A type must not be named as a value, or the compiler would keep its import. */
const isUsedAsValue = (file: MarkedFile, name: string): boolean =>
  file.root.find({
    rule: {
      any: [{ kind: 'identifier' }, { kind: 'shorthand_property_identifier' }],
      regex: `^${name.replaceAll('$', '\\$')}$`,
      not: {
        inside: {
          any: ['import_statement', 'export_clause', 'nested_type_identifier', 'type_query'].map((kind) => ({
            kind,
          })),
          stopBy: 'end',
        },
      },
    },
  }) !== null;

export function markImport(file: MarkedFile, statement: Node): void {
  const [clause] = partsOf(statement);
  const specifier = statement.field('source') ?? clause?.field('source');
  if (!clause || !specifier || isForeign(specifier) || /^import\s+type\s/.test(statement.text())) return;
  const marks = bindingsIn(clause)
    .filter(([local]) => !file.isTyped || isUsedAsValue(file, local))
    .map(([local, exported]) => {
      const detail = `[${specifier.text()}${exported ? `, ${literal(exported)}` : ''}]`;
      return file.call(`function () { return ${local}; }`, 'binding', detail);
    });
  if (marks.length > 0) file.insert(statement.range().end.index, `;${marks.join(';')};`);
}

/** For a call of `require` or `import`. */
export function markLoad(file: MarkedFile, call: Node, callee: string): void {
  const [specifier] = partsOf(call.field('arguments'));
  // The specifier is evaluated twice, so it may do no more than join paths.
  const isRepeatable =
    specifier &&
    !/\n|\+\+|--|=|(?<!\b(join|resolve|cwd))\(/.test(specifier.text().replace(/'.*?'|".*?"/g, ''));
  if (!isRepeatable || isForeign(specifier)) return;
  const awaited = call.parent();
  if (callee === 'require') file.mark(call, 'import', `[${specifier.text()}]`);
  else if (awaited?.kind() === 'await_expression') file.mark(awaited, 'import', `[${specifier.text()}, '*']`);
}
