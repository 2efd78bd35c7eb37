import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart:
    /\b(?:raise|fail|warn|abort)(?:\(| (?:[A-Z][\w:]*(?:, |\.new\(|\.new ))?)|(?:Error|Exception)\.new\(/,
  textStart: /\bsuper[( ]|\bputs /,
  lineComment: '#',
};
