import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart:
    /\b(?:Err|ok_or|expect|(?:panic|bail|anyhow|eprintln|warn|error)!)\(|#\[error\(|\b\w*Error::\w+\(/,
  textStart: /\bwrite!\(\w+, |\bwrite_str\(|\b(?:assert|ensure)!\([^\n]{1,200}?, (?=")/,
  lineComment: '//',
};
