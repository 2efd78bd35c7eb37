import { archives } from './archives.ts';
import { blanks } from './blanks.ts';
import { code } from './code.ts';
import { encodings } from './encodings.ts';
import { headers } from './headers.ts';
import { html } from './html.ts';
import { lengths } from './lengths.ts';
import { letters } from './letters.ts';
import { markdown } from './markdown.ts';
import { moves } from './moves.ts';
import { numbers } from './numbers.ts';
import { paths } from './paths.ts';
import { repeats } from './repeats.ts';
import type { Rewrite } from './rewrite.ts';
import { routes } from './routes.ts';
import { separators } from './separators.ts';
import { shell } from './shell.ts';
import { sql } from './sql.ts';
import { types } from './types.ts';
import { urls } from './urls.ts';

/** The ways to make a variant of an attack. */
export const REWRITES: Rewrite[] = [
  ...routes,
  ...moves,
  ...types,
  ...urls,
  ...paths,
  ...html,
  ...markdown,
  ...sql,
  ...shell,
  ...code,
  ...headers,
  ...archives,
  ...numbers,
  ...separators,
  ...letters,
  ...blanks,
  ...encodings,
  ...repeats,
  ...lengths,
];
