import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Installation } from '../../sandbox/toolchains.ts';

export const installation: Installation = {
  programs: [{ name: 'rustc', askRoots: ['--print', 'sysroot'] }],
  // `cargo install` puts these beside the user's registry tokens. Cargo looks there even where that is not on the PATH.
  plugins: {
    names: ['cargo-fuzz', 'cargo-nextest'],
    folder: () => join(process.env.CARGO_HOME || join(homedir(), '.cargo'), 'bin'),
  },
};
