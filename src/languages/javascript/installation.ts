import type { Installation } from '../../sandbox/toolchains.ts';

export const installation: Installation = {
  programs: [
    {
      name: 'node',
      askRoots: ['-p', 'path.resolve(process.execPath, "../..")'],
      parts: ['bin/node', 'include/node', 'lib/node_modules/npm'],
    },
  ],
  secretFiles: ['npmrc', '.npmrc', 'etc/npmrc', 'etc/yarnrc', 'lib/node_modules/npm/npmrc'],
};
