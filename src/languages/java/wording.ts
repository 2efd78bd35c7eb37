import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart: /\bthrow new [\w.]+\(|\bnew [\w.]*(?:Exception|Error)\(|\bSystem\.err\.print\w*\(/,
  textStart: /\b(?:super|requireNonNull|checkArgument|checkState|checkNotNull)\(/,
  lineComment: '//',
};
