import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Against, checkAttestation } from '../../record/attest/check.ts';
import { seal } from '../../record/attest/envelope.ts';
import { readKey, writeKeyPair } from '../../record/attest/keys.ts';
import { type AttestedStatement, statementOf } from '../../record/attest/statement.ts';
import { inert } from '../../report/inert.ts';
import type { Style } from '../../report/paint.ts';
import { openRun } from '../../store/runs.ts';
import { attestationFile, locateStore } from '../../store/store.ts';
import { writeWhole } from '../../store/write-whole.ts';
import { InputError } from '../../verdict/input-error.ts';
import { EXIT } from '../exit-status.ts';
import { print, printResult, shortPath } from '../output.ts';

const HEADLINES: Record<'clean' | 'findings' | 'inconclusive', [Style, string]> = {
  clean: ['green', 'VERIFIED'],
  findings: ['red', 'FAILED'],
  inconclusive: ['yellow', 'INCONCLUSIVE'],
};
const NO_SUBJECT =
  'The store lacks the run, so nothing ties this to your code. Give --head, --patch, --base or --case.';

const describe = ({ predicate: { run, outcome, decision, ...rest } }: AttestedStatement): string =>
  inert(
    `Run ${run} on ${rest.case} is ${outcome}, ${decision ? `and ${decision.decision} by ${decision.reviewer}` : 'with no decision'}.`,
  );

export async function keygen(file: string): Promise<void> {
  await writeKeyPair(file);
  print(inert(`Wrote ${file}. Keep it out of the repository, and hand out ${file}.pub.`));
}

export async function sign(id: string, { key, out }: { key: string; out?: string }): Promise<void> {
  if (out !== undefined && [key, `${key}.pub`].some((file) => resolve(file) === resolve(out)))
    throw new InputError('--out would overwrite the key.');
  const store = locateStore();
  const statement = await statementOf(store, await openRun(store, id));
  const envelope = seal(Buffer.from(JSON.stringify(statement)), await readKey(key, 'private'));
  const kept = attestationFile(store, statement.predicate.run);
  if (out !== undefined)
    await writeFile(out, envelope).catch(({ code }: NodeJS.ErrnoException) => {
      throw new InputError(`Cannot write ${out} (${code}).`);
    });
  await writeWhole(kept, envelope);
  print(describe(statement));
  print(inert(`Signed in ${out ?? shortPath(kept)}`));
}

export async function verify(
  file: string,
  { json, ...against }: Against & { json?: boolean },
): Promise<number> {
  const { statement = null, checks, hasSubject } = await checkAttestation(file, locateStore(), against);
  const isBroken = checks.some(({ problem }) => problem);
  const status = isBroken ? 'findings' : hasSubject ? 'clean' : 'inconclusive';
  printResult(json, { schema: 1, verified: status === 'clean', checks, statement }, ({ paint }) => [
    `${paint('bold', paint(...HEADLINES[status]))}${statement ? `  ${describe(statement)}` : ''}`,
    ...checks.map(({ name, problem }) =>
      problem ? `  ${paint('red', '✗')} ${name}: ${inert(problem)}` : `  ${paint('green', '✓')} ${name}`,
    ),
    ...(status === 'inconclusive' ? [NO_SUBJECT] : []),
  ]);
  return EXIT[status];
}
