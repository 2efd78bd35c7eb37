import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart: /\b(?:x?errors\.(?:New|Errorf|Wrapf?)|fmt\.Errorf|http\.Error|status\.Errorf?|panic)\(/,
  textStart:
    /\bError\(\) string \{\s*return (?:fmt\.Sprintf\()?|\bfmt\.Fprint(?:f|ln)?\(os\.Stderr, |\b\w*Error\{(?:\w+: )?/,
  lineComment: '//',
};
