import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart: /\bthrow new [\w\\]+\(|\bnew [\w\\]*(?:Exception|Error)\(|\b(?:trigger_error|error_log|die)\(/,
  textStart: /\bparent::__construct\(/,
  lineComment: '//',
};
