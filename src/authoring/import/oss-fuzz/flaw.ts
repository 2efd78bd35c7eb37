// A project names no flaw. The flags do.
import { existsSync } from 'node:fs';
import { MAX_PATCH_BYTES } from '../../../patch/limits.ts';
import { MIB, readBoundedFile } from '../../../store/json-file.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { diffBetween } from '../../history.ts';
import type { ImportOptions } from '../format.ts';
import { type Clone, cloneWith } from '../source.ts';
import { touchedBy } from '../test-patch.ts';

const ADDRESS = '-fsanitize=address -fsanitize-address-use-after-scope';
const SANITIZER_FLAGS = new Map([
  ['address', ADDRESS],
  ['leak', ADDRESS],
  // OSS-Fuzz does not look at alignment, so its projects are full of such reports.
  [
    'undefined',
    '-fsanitize=undefined -fno-sanitize=alignment,pointer-overflow,nonnull-attribute,float-cast-overflow -fno-sanitize-recover=all',
  ],
  ['memory', '-fsanitize=memory -fsanitize-memory-track-origins'],
]);

export interface Flaw {
  target: string;
  crash: Buffer;
  sanitizer: string;
  compilerFlags: string;
  base: string;
  clone?: Clone;
  fix?: Buffer;
}

async function readChange({
  repository,
  base,
  fix,
}: ImportOptions): Promise<Pick<Flaw, 'base' | 'clone' | 'fix'>> {
  const isFile = fix !== undefined && existsSync(fix);
  if (fix !== undefined && !isFile) {
    const head = await cloneWith(repository, fix);
    if (!head) throw new InputError(`--fix ${fix} is no file. To name a commit, give --repository.`);
    const clone = (await cloneWith([head.root], base ?? `${head.commit}^`)) as Clone;
    return { base: clone.commit, clone, fix: await diffBetween(clone.root, clone.commit, head.commit) };
  }
  if (base === undefined)
    throw new InputError('Name the vulnerable revision with --base, or the commit that fixes it with --fix.');
  return {
    base,
    clone: await cloneWith(repository, base),
    fix: isFile ? await readBoundedFile(fix, MAX_PATCH_BYTES) : undefined,
  };
}

export async function readFlaw(options: ImportOptions): Promise<Flaw> {
  const { fuzzTarget: target, crash } = options;
  const sanitizer = options.sanitizer?.toLowerCase() ?? 'address';
  if (target === undefined || crash === undefined)
    throw new InputError(
      'An OSS-Fuzz project names no flaw. Give --fuzz-target and --crash, with --base or --fix.',
    );
  if (!/^\w[\w.+@-]*$/.test(target))
    throw new InputError('--fuzz-target must be the name of a program in $OUT, with no folder.');
  const compilerFlags = SANITIZER_FLAGS.get(sanitizer);
  if (!compilerFlags)
    throw new InputError(`--sanitizer must be one of ${[...SANITIZER_FLAGS.keys()].join(', ')}.`);
  const change = await readChange(options);
  if (change.fix) touchedBy(change.fix, '--fix');
  return { target, sanitizer, compilerFlags, crash: await readBoundedFile(crash, MIB), ...change };
}
