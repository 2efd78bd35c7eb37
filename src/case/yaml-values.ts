import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Scalar,
  visit,
  type YAMLMap,
} from 'yaml';
import { MAX_DEPTH, MAX_FILE_BYTES, MAX_VALUES } from './bounds.ts';
import { type Mistake, type Path, type Problem, quote, refusal } from './problem.ts';
import { parseYaml, QUOTE_IT, TOO_DEEP, TOO_MANY } from './yaml-syntax.ts';

/** A value, and where it and its parts are written. */
export interface Placed {
  value: unknown;
  offset: number;
  keyOffset?: number;
  parts?: Map<PropertyKey, Placed>;
}

interface YamlReader {
  targets: Map<Alias, Node | undefined>;
  mistakes: Mistake[];
  values: number;
  characters: number;
  refuse(offset: number, message: string): Error;
}

/**
 * Plain data from YAML. Scalars stay the text that was typed, so `rev: 0123e45` is no number: the schema
 * converts where it wants one. Only a probe's JSON values take YAML's types.
 */
export function readValues(text: string, file: string, needs?: string): Placed {
  const document = parseYaml(text, file, needs);
  const anchors = new Map<string, Node>();
  const targets: YamlReader['targets'] = new Map();
  visit(document, {
    Node(_key, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  const refuse = (offset: number, message: string) => refusal(file, text, [{ offset, message }]);
  const reader: YamlReader = { targets, mistakes: [], values: 0, characters: 0, refuse };
  const root = read(document.contents, [], 0, reader);
  if (reader.mistakes.length > 0) throw refusal(file, text, reader.mistakes);
  return root;
}

/** A problem with a key that is absent is placed at the mapping that lacks it. */
export function locate(root: Placed, { path, atKey, message }: Problem): Mistake {
  let place = root;
  for (const step of path) {
    const part = place.parts?.get(step);
    if (!part) return { offset: place.offset, message };
    place = part;
  }
  return { offset: atKey ? (place.keyOffset ?? place.offset) : place.offset, message };
}

function read(node: unknown, path: Path, depth: number, reader: YamlReader): Placed {
  const offset = (node as Node | null)?.range?.[0] ?? 0;
  const complain = (message: string) => reader.mistakes.push({ offset, message });
  if (isAlias(node)) {
    const target = reader.targets.get(node);
    if (!target)
      complain(
        `YAML reads ${quote(`*${node.source}`)} as an alias, and no anchor has that name. ${QUOTE_IT}`,
      );
    return read(target, path, depth, reader);
  }
  spend(node, offset, reader);
  if (!isScalar(node) && !isMap(node) && !isSeq(node)) return { value: null, offset };
  // YAML would drop the `!` of `run: ! grep ...` without a word.
  if (node.tag && !/^tag:yaml.org,2002:(str|int|float|bool|null|map|seq)$/.test(node.tag)) {
    complain(`YAML reads a leading \`!\` as a tag. ${QUOTE_IT}`);
  }
  if (isScalar(node)) {
    if (!isProbeValue(path)) return { value: node.value === null ? null : typedText(node), offset };
    if (typeof node.value === 'number' && !Number.isFinite(node.value)) {
      complain(`JSON has no number ${quote(typedText(node))}. ${QUOTE_IT}`);
    }
    return { value: node.value, offset };
  }
  if (depth >= MAX_DEPTH) throw reader.refuse(offset, TOO_DEEP);
  if (isSeq(node)) {
    const items = node.items.map((item, index) => read(item, [...path, index], depth + 1, reader));
    return { value: items.map((item) => item.value), offset, parts: new Map(items.entries()) };
  }
  const parts = readEntries(node, path, depth + 1, reader);
  const present = [...parts].filter(([key, part]) => part.value !== null || isProbeValue([...path, key]));
  // Unlike an assignment, `fromEntries` makes `__proto__` an ordinary key.
  return { value: Object.fromEntries(present.map(([key, part]) => [key, part.value])), offset, parts };
}

function readEntries(map: YAMLMap, path: Path, depth: number, reader: YamlReader): Map<PropertyKey, Placed> {
  const own = new Map<PropertyKey, Placed>();
  const merged = new Map<PropertyKey, Placed>();
  for (const { key, value } of map.items) {
    const keyOffset = ((key as Node | null) ?? map).range?.[0] ?? 0;
    const complain = (message: string) => reader.mistakes.push({ offset: keyOffset, message });
    spend(key, keyOffset, reader, 0);
    if (!isScalar(key)) {
      complain(`A key must be plain text. ${QUOTE_IT}`);
      continue;
    }
    const name = typedText(key);
    if (name === '<<' && key.type === 'PLAIN') {
      for (const source of isSeq(value) ? value.items : [value]) {
        const base = read(source, path, depth, reader);
        if (!base.parts || Array.isArray(base.value))
          complain('`<<` merges a mapping, as in `<<: *defaults`.');
        else for (const [inherited, part] of base.parts) merged.set(inherited, merged.get(inherited) ?? part);
      }
    } else if (own.has(name)) {
      complain(
        `Duplicate key ${quote(name)}. Keep one of the two, or add a \`- \` if a new item starts here.`,
      );
    } else if (name === '__proto__' && !isProbeValue(path)) {
      complain("`__proto__` can be a key only inside a probe's input. Remove or rename it.");
    } else {
      own.set(name, { ...read(value, [...path, name], depth, reader), keyOffset });
    }
  }
  return new Map([...merged, ...own]);
}

/** Counts a node each time that an alias reaches it, which is what stops an expansion bomb. */
function spend(node: unknown, offset: number, reader: YamlReader, values = 1): void {
  reader.values += values;
  reader.characters += isScalar(node) ? typedText(node).length : 1;
  if (reader.values <= MAX_VALUES && reader.characters <= MAX_FILE_BYTES) return;
  const expanded = `With its aliases expanded, the file passes the limit of ${MAX_VALUES} values or 1 MiB. Use fewer aliases.`;
  throw reader.refuse(offset, reader.targets.size > 0 ? expanded : TOO_MANY);
}

function typedText(scalar: Scalar): string {
  return scalar.source ?? String(scalar.value);
}

function isProbeValue(path: Path): boolean {
  const holdsJson = ['attacks', 'benign', 'matrix', 'options'].includes(String(path[2]));
  return path[0] === 'probes' && path.length > 3 && holdsJson;
}
