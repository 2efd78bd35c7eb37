import { readFileSync } from 'node:fs';
import type { Installation } from '../../sandbox/toolchains.ts';
import { withoutLogins } from './registry/settings.ts';

export const installation: Installation = {
  programs: [{ name: 'go', askRoots: ['env', 'GOROOT'] }],
  // Go needs the rest of this file.
  replacements: (find) =>
    find(['go.env', 'go/go.env']).flatMap((path) => {
      const text = readFileSync(path, 'utf8');
      return withoutLogins(text) === text ? [] : { path, text: withoutLogins(text) };
    }),
};
