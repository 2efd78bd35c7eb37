import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart: /\bthrow [\w:]+\(|\b(?:perror|errx?|warnx?)\(|\bfprintf\((?=stderr)/,
  lineComment: '//',
};
