import { existsSync, realpathSync } from 'node:fs';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Case } from '../../case/case.ts';
import { CASE_FOLDERS, inCheckout } from '../../workspace/case-files.ts';

/** The same case, read from a copy in `to` of every file that it names. Each has its full path there. */
export async function copyCase(theCase: Case, to: string): Promise<Case> {
  const placeOf = (path: string): string =>
    join(to, inCheckout(theCase, join(realpathSync(dirname(path)), basename(path))));
  const copy = async (path: string): Promise<string> => {
    if (!isAbsolute(path) || !existsSync(path)) return path;
    await cp(realpathSync(path), placeOf(path), { recursive: true, verbatimSymlinks: true, force: false });
    return placeOf(path);
  };

  const { reference, firstFix, report, image } = theCase;
  const file = placeOf(theCase.file);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, theCase.text);
  for (const name of CASE_FOLDERS) await copy(join(theCase.folder, name));
  const known: Case['known'] = [];
  for (const each of theCase.known) known.push({ ...each, patch: await copy(each.patch) });
  return {
    ...theCase,
    file,
    folder: dirname(file),
    copied: { from: '/', to },
    reference: reference && (await copy(reference)),
    firstFix: firstFix && (await copy(firstFix)),
    report: report && (await copy(report)),
    image: image && { ...image, location: await copy(image.location) },
    known,
  };
}
