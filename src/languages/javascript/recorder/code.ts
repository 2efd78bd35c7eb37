// Recorded steps as JavaScript. They come from the tests' process, so each text is quoted or checked.
import { parseExpressionAt } from 'acorn';
import type { CallStep, RecordedValue } from '../../common/recording.ts';
import { literal } from '../../common/regression.ts';
import { CALLBACK, SAME_OBJECT } from './hook/contract.ts';

const NAME = /^[A-Za-z_$][\w$]*$/;

export type ImportedValue = Extract<RecordedValue, { kind: 'import' }>;
export type ImportNamer = (value: ImportedValue) => string;

export const resultName = (step: number): string => `result${step + 1}`;
export const memberCode = (name: string): string => (NAME.test(name) ? `.${name}` : `[${literal(name)}]`);

const isExpression = (value: RecordedValue | undefined, { source }: { source: string }): boolean =>
  value?.kind === 'expression' && value.source === source;

function checked(source: string): string {
  const { type, start, end } = parseExpressionAt(source, 0, { ecmaVersion: 'latest', preserveParens: true });
  if (start > 0 || end < source.length || type === 'SequenceExpression')
    throw new SyntaxError('A recorded expression is more than one expression.');
  return source;
}

function inputCode({ before, after, asBytes }: Extract<RecordedValue, { kind: 'input' }>): string {
  const text = [before && literal(before), 'input', after && literal(after)].filter(Boolean).join(' + ');
  return asBytes ? `Buffer.from(${text}, 'latin1')` : text;
}

function keyCode(key: RecordedValue, nameImport: ImportNamer): string {
  // In a literal, only a computed `__proto__` is an own key.
  if (key.kind !== 'scalar' || typeof key.value !== 'string' || key.value === '__proto__')
    return `[${valueCode(key, nameImport)}]`;
  return NAME.test(key.value) ? key.value : literal(key.value);
}

function mappingCode(
  { entries, type }: Extract<RecordedValue, { kind: 'mapping' }>,
  nameImport: ImportNamer,
): string {
  const code = (value: RecordedValue): string => valueCode(value, nameImport);
  if (type === 'Map')
    return `new Map([${entries.map((entry) => `[${entry.map(code).join(', ')}]`).join(', ')}])`;
  const fields = entries.map(([key, value], at) =>
    type === 'inheriting' && at === 0
      ? `__proto__: ${code(value)}`
      : `${keyCode(key, nameImport)}: ${code(value)}`,
  );
  if (type === 'bare') fields.unshift('__proto__: null');
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}

function valueCode(value: RecordedValue, nameImport: ImportNamer): string {
  switch (value.kind) {
    case 'scalar':
      return typeof value.value === 'string' ? literal(value.value) : String(value.value);
    case 'bytes':
      return `Buffer.from(${literal(value.latin1)}, 'latin1')`;
    case 'list': {
      const list = `[${value.items.map((item) => valueCode(item, nameImport)).join(', ')}]`;
      return value.type === 'Set' ? `new Set(${list})` : list;
    }
    case 'mapping':
      return mappingCode(value, nameImport);
    case 'result':
      return resultName(value.step);
    case 'import':
      return nameImport(value);
    case 'expression':
      return checked(value.source);
    case 'unstorable':
      return `<${value.type}>`;
    case 'input':
      return inputCode(value);
  }
}

/** A step as an expression, with no `await`. */
export function stepCode({ action, target, member, args }: CallStep, nameImport: ImportNamer): string {
  const values = args.map((value) => valueCode(value, nameImport)).join(', ');
  if (isExpression(target, SAME_OBJECT) && member === undefined && args.length === 1) return values;
  const owner = valueCode(target, nameImport);
  const isName = target.kind === 'import' || target.kind === 'result';
  const subject = (isName ? owner : `(${owner})`) + (member === undefined ? '' : memberCode(member));
  if (action === 'get') return subject;
  if (action === 'set') return `${subject} = ${values}`;
  return `${action === 'construct' ? 'new ' : ''}${subject}(${values})`;
}

export const takesCallback = ({ args }: CallStep): boolean => isExpression(args.at(-1), CALLBACK);
