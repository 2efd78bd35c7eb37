// Finds where a file defines its tests, so that one can be shown without the others.

import { posix } from 'node:path';
import type { Node } from '../../languages/common/nodes.ts';
import { leadsInto, nameOf, type TestFileRules } from '../../languages/common/test-files.ts';
import { parseFile } from '../../syntax/parse.ts';
import { rulesFor } from './test-file-rules.ts';

export interface TextRange {
  start: number;
  end: number;
}

/** A test or a group of tests, with the attributes and comments above it. */
export interface Definition extends TextRange {
  name: string;
  inner: Definition[];
}

export const spanOf = (rules: TestFileRules, node: Node): TextRange => ({
  start: (leadsInto(node, rules.leadsIn).at(-1) ?? node).range().start.index,
  end: node.range().end.index,
});

function firstTestIn(rules: TestFileRules, node: Node): string | undefined {
  let name = rules.testName(node) ?? rules.computedTitle?.(node);
  for (const child of node.children()) name ??= firstTestIn(rules, child);
  return name;
}

/** A loop or the like around tests holds their inputs, and so goes with them. */
function wrapperName(rules: TestFileRules, node: Node): string | undefined {
  const first = rules.wrappers?.test(`${node.kind()}`) ? firstTestIn(rules, node) : undefined;
  return first && `around ${nameOf(node) ?? first}`;
}

export function definitionsIn(path: string, text: string, { withWrappers = false } = {}): Definition[] {
  const [rules, root] = [rulesFor(path), parseFile(path, text)];
  if (!rules || !root) return [];
  const outermost: Definition[] = [];
  const pending: [Node, Definition[]][] = [[root, outermost]];
  for (const [node, siblings] of pending) {
    const name = rules.testName(node) ?? (withWrappers ? wrapperName(rules, node) : undefined);
    const inner: Definition[] = name ? [] : siblings;
    if (name) siblings.push({ name, ...spanOf(rules, node), inner });
    for (const child of node.children()) if (child.isNamed()) pending.push([child, inner]);
  }
  return outermost;
}

/** How well a definition's name fits a test's id: the length of what the two share, or 0. */
function overlap(path: string, name: string, id: string): number {
  const blank = rulesFor(path)?.titleBlank;
  if (!blank) return id.split(/[^\p{L}\p{N}_]+/u).includes(name) ? name.length : 0;
  // A title may be a template, whose blanks the id has filled.
  const parts = name.split(blank);
  return parts.every((part) => id.includes(part)) ? parts.join('').length : 0;
}

export interface Located {
  path: string;
  definition: Definition;
}

/** The definition that a runner most likely means by this id, among these texts by path. */
export function locateTest(texts: Map<string, string>, id: string): Located | undefined {
  const candidates: (Located & { score: number })[] = [];
  const consider = (path: string, definitions: Definition[], around: number): void => {
    for (const definition of definitions) {
      const own = overlap(path, definition.name, id);
      if (own > 0) candidates.push({ path, definition, score: around + own });
      consider(path, definition.inner, around + own);
    }
  };
  for (const [path, text] of texts) {
    const places = [path, posix.parse(path).name, posix.dirname(path)].filter((place) => id.includes(place));
    consider(path, definitionsIn(path, text), places.length / 10);
  }
  return candidates.sort((a, b) => b.score - a.score)[0];
}
