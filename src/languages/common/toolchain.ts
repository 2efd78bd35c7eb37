import { escapeRegExp } from 'es-toolkit/string';
import type { Meter } from './meter.ts';

export interface Toolchain {
  name: string;
  /** A command, or a sentence. */
  cure: string;
  /** The names that its programs go by. */
  programs?: RegExp;
  /** For a program that is one release of it, such as `gcc-12`: the package that holds that release. */
  packageOf?(program: string): string | undefined;
  /** How other tools say that it is not there. */
  complaint?: RegExp;
  /** How it says that it could not start another program, whose name is the first group. */
  notFound?: RegExp[];
  /** A command that prints its version, and fails without it. */
  version?: string;
}

/** A row of `doctor` that a version does not settle. */
export interface SelfTest {
  name: string;
  /** The toolchain without which it is left out. */
  needs?: string;
  command: string;
  /** With a cure if it does not work. */
  read(output: string): { detail: string; cure?: string };
}

export const apt = (packages: string): string => `sudo apt-get install ${packages}`;

export const program = (name: string, cure: string, more: Partial<Toolchain> = {}): Toolchain => ({
  name,
  cure,
  programs: new RegExp(`^${escapeRegExp(name)}$`),
  version: `${name} --version`,
  ...more,
});

export const lacking = ({ cure }: Toolchain): { detail: string; cure: string } => ({
  detail: 'does not run in the sandbox. Only cases that use it need it',
  cure,
});

export const coverageTest = (title: string, needs: string, { tool, inquiry }: Meter): SelfTest => ({
  name: `${title} coverage`,
  needs,
  command: `answer=$(${inquiry}\n) || echo "$answer" | tail -n 1`,
  read: (lack) =>
    lack.trim() ? { detail: 'is unknown under --strength', cure: lack.trim() } : { detail: tool },
});
