// Reading a syntax tree, in any grammar. Only a type is imported, so no native code loads.
import type { SgNode } from '@ast-grep/napi';

export type Node = SgNode;

export const kindOf = (node: Node | null | undefined): string => String(node?.kind() ?? '');
export const isComment = (node: Node): boolean => kindOf(node).endsWith('comment');

export const partsOf = (node: Node | null | undefined): Node[] =>
  node?.children().filter((child) => child.isNamed() && !isComment(child)) ?? [];

export const isField = (node: Node, name: string): boolean => node.parent()?.field(name)?.id() === node.id();

/** A docstring, or a directive such as `'use strict'`. */
export const isLoneString = (node: Node): boolean =>
  kindOf(node) === 'expression_statement' && partsOf(node).map(kindOf).join() === 'string';
