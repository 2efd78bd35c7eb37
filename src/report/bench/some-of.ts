import { whole } from './format.ts';

/** `a, b, c and 12 more`. The JSON holds them all. */
export const someOf = (names: readonly string[], most = 5): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${whole(names.length - most)} more` : '');
