import { kebabCase } from 'es-toolkit/string';
import { InputError } from '../../verdict/input-error.ts';
import { budgetOf } from '../budget.ts';
import type { VerifyOptions } from '../options.ts';
import { OVERRIDES } from '../repository/detected-case.ts';

const MOST_ATTACKS = 100;
const ONLY_WITH_NO_CASE = ['reproducer', 'attacks', 'exploit', 'workdir', ...OVERRIDES] as const;

export function refuseStrayFlag(options: VerifyOptions): void {
  const stray = ONLY_WITH_NO_CASE.find((name) => options[name] !== undefined);
  if (stray)
    throw new InputError(
      `--${stray === 'attacks' ? 'attack' : kebabCase(stray)} is for a run with no case file. Say it in the case instead.`,
    );
}

export function refuseBadAttacks({ attacks = [] }: Pick<VerifyOptions, 'attacks'>): void {
  if (attacks.includes('')) throw new InputError('--attack needs a value that shows the flaw.');
  if (attacks.length > MOST_ATTACKS)
    throw new InputError(`--attack may be given ${MOST_ATTACKS} times. For more, write a case.`);
}

export function refuseMisuse(options: VerifyOptions): void {
  const { base, head, patches = [], mayChange = [], reproducer } = options;
  if (head !== undefined && base === undefined)
    throw new InputError('--head needs --base: the patch is the change between the two.');
  if (base === undefined && options.case === undefined)
    throw new InputError('Name a case, or give --base to verify the change since that git revision.');
  if (base === undefined && patches.length === 0)
    throw new InputError('There is no patch to verify. Give --patch, or --base with --head.');
  if (mayChange.some((entry) => entry.trim() === ''))
    throw new InputError('--may-change needs the name of a test or a file.');
  if (reproducer?.trim() === '') throw new InputError('--reproducer needs the name of a test.');
  refuseBadAttacks(options);
  if (options.case !== undefined) refuseStrayFlag(options);
  budgetOf(options);
}
