import { isLoneString, kindOf, type Node, partsOf } from '../../common/nodes.ts';
import { literal } from '../../common/regression.ts';
import { syntax } from '../syntax.ts';
import { lineOf, type MarkedFile } from './marks.ts';

const LONGEST_NAME = 100;

function nameOf(node: Node): string {
  const holder = node.parent();
  const isNamedByHolder = /^(variable_declarator|pair|\w*field_definition)$/.test(kindOf(holder));
  const named =
    node.field('name') ??
    (isNamedByHolder ? partsOf(holder).find((part) => /identifier|string/.test(kindOf(part))) : null);
  return (named?.text() ?? syntax.functionName?.(node) ?? `the function at line ${lineOf(node)}`).slice(
    0,
    LONGEST_NAME,
  );
}

/** The names that a parameter binds. */
function boundBy(node: Node | null | undefined): string[] {
  if (!node) return [];
  if (/^(identifier|shorthand_property_identifier_pattern)$/.test(kindOf(node))) return [node.text()];
  const inner = node.field('pattern') ?? node.field('left') ?? node.field('value');
  return inner ? boundBy(inner) : partsOf(node).flatMap(boundBy);
}

/** Makes a function tell the hook that it was called, and with what. */
export function markFunction(file: MarkedFile, node: Node): void {
  const body = node.field('body');
  if (!body) return;
  // TypeScript refuses `arguments` in an async function that it compiles for ES5.
  const lacksArguments =
    node.kind() === 'arrow_function' ||
    (file.isTyped && node.children().some((part) => part.kind() === 'async'));
  const args = lacksArguments
    ? `[${boundBy(node.field('parameters') ?? node.field('parameter')).join(', ')}]`
    : 'arguments';
  // A function may be turned into text, and run where the marker is not.
  const note = `typeof ${file.marker} === 'function' && ${file.call(args, 'reached', literal(nameOf(node)))}`;
  if (body.kind() !== 'statement_block') {
    file.surround(body, ` (${note}, `, ')');
    return;
  }

  // Directives must stay first, and for older compilers so must `super()`.
  const statements = partsOf(body);
  const firstOther = statements.findIndex(
    (each) => !isLoneString(each) && !(file.isTyped && /^super\(/.test(each.text())),
  );
  const leading = firstOther < 0 ? statements : statements.slice(0, firstOther);
  const at = leading.at(-1)?.range().end.index;
  file.insert(at ?? body.range().start.index + 1, `${at ? ';' : ''}${note};`);
}
