import { join } from 'node:path';
import { kebabCase } from 'es-toolkit/string';
import type { FixOptions } from '../../authoring/from-fix/from-fix.ts';
import type { InitOptions } from '../../authoring/identity.ts';
import { initCase } from '../../authoring/init/init.ts';
import { shellWord } from '../../languages/common/shell.ts';
import { inert } from '../../report/inert.ts';
import { hang, screenFor } from '../../report/paint.ts';
import { InputError } from '../../verdict/input-error.ts';
import { OVERRIDES } from '../../verify/repository/detected-case.ts';
import { EXIT } from '../exit-status.ts';
import { print, shortPath } from '../output.ts';
import type { Context } from '../perform.ts';

type InitFlags = Partial<Omit<FixOptions, 'repository'>> & { fromRun?: string };

const NEED_A_FIX = ['reproducer', 'trustSetup', ...OVERRIDES] as const;

const screen = screenFor(process.stdout);
const bullets = (notes: string[]): string[] => notes.flatMap((note) => hang('  - ', inert(note), screen));
const wrote = (folder: string): string => `Wrote ${inert(join(shortPath(folder), 'case.yaml'))}.`;

async function fromFix(options: FixOptions): Promise<number> {
  const { initFromFix } = await import('../../authoring/from-fix/from-fix.ts');
  const { renderValidation, statusOfValidation } = await import('./validate.ts');
  const { folder, reproducers, notes, trials } = await initFromFix(options);
  const [shown, ...others] = reproducers;
  const choices =
    others.length > 0 ? [`--reproducer could also pick: ${others.slice(0, 10).join('; ')}.`] : [];
  const status = statusOfValidation(trials);
  const place = inert(shellWord(shortPath(folder)));
  print([
    '',
    renderValidation(trials, screen),
    '',
    wrote(folder),
    ...bullets([
      `The reproducer is ${shown === undefined ? "the whole run of the fix's tests" : `\`${shown}\``}.`,
      ...choices,
      ...notes,
    ]),
    '',
    screen.paint('bold', 'Next'),
    status === EXIT.clean
      ? `  patchassay verify ${place} --patch FIX.diff`
      : `  Mend the case, then: patchassay validate ${place}`,
  ]);
  return status;
}

async function fromRun(options: InitOptions & { fromRun: string }): Promise<number> {
  const { initFromRun } = await import('../../authoring/init/from-run.ts');
  const { folder, base, probes, notes } = await initFromRun(options);
  const place = shortPath(folder);
  print([
    wrote(folder),
    ...bullets([...probes.map(([file, call]) => `${join(place, file)}: ${call}`), ...notes]),
    '',
    screen.paint('bold', 'Next'),
    '  1. Read the probes, and add the attacks and valid inputs that you know.',
    inert(`  2. patchassay verify ${shellWord(place)} --base ${base.slice(0, 12)} --head FIX`),
  ]);
  return EXIT.clean;
}

export async function run(flags: InitFlags, { signal, progress }: Context): Promise<number> {
  const options = { ...flags, repository: '.' };
  if (flags.fromFix !== undefined)
    return fromFix({ ...options, fromFix: flags.fromFix, signal, onEvent: progress.onEvent });
  const stray = NEED_A_FIX.find((name) => flags[name] !== undefined);
  if (stray)
    throw new InputError(
      `--${kebabCase(stray)} needs --from-fix. Without it nothing runs, and you can edit the case.`,
    );
  if (flags.fromRun !== undefined) return fromRun({ ...options, fromRun: flags.fromRun });

  const { folder, base, project, detector, steps, notes } = await initCase(options);
  const place = shortPath(folder);
  print([
    wrote(folder),
    ...bullets([
      `The base is ${flags.base ?? 'HEAD'}, at ${base.slice(0, 12)}. It must still have the flaw.`,
      project ? `The project is ${project}.` : 'No known build tool was found, so the stubs are JavaScript.',
      ...(detector ? [`The detector is ${detector}.`] : []),
      ...notes,
    ]),
    '',
    screen.paint('bold', 'Next'),
    ...steps.flatMap(([file, task], index) =>
      hang(`  ${index + 1}. `, inert(`${join(place, file)}: ${task}`), screen),
    ),
    inert(
      `  ${steps.length + 1}. patchassay verify ${shellWord(place)} --base ${shellWord(flags.base ?? base.slice(0, 12))} --head FIX`,
    ),
  ]);
  return EXIT.clean;
}
