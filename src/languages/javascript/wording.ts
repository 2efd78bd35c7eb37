import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart:
    /\bthrow (?:new )?[\w$.]+\(|\bthrow (?=['"`])|\b(?:[A-Z]\w*)?(?:Error|Exception)\(|\b(?:createError|emitWarning|console\.(?:warn|error)|stderr\.write)\(/,
  textStart:
    /\b(?:super|reject|assert|invariant|fail|console\.(?:log|info)|status\([45]\d\d\)\.(?:send|end))\(/,
  lineComment: '//',
  sourceOf:
    /([\w$]+)\.toString\(\)|\b(?:String|toString\.call)\((?:[\w$]+\.)*([\w$]+)\)|\$\{(?:[\w$]+\.)*([\w$]+)\}/,
};
