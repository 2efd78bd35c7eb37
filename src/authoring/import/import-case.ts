import { readJsonFile } from '../../store/json-file.ts';
import { InputError } from '../../verdict/input-error.ts';
import { chooseFolder, writeCase } from '../case-folder.ts';
import type { Format, Imported } from './format.ts';
import { trailOfBits } from './trail-of-bits/format.ts';

const FORMATS: Format[] = [trailOfBits];

/** Writes a case from another tool's file, whose format is told by its content. */
export async function importCase(file: string, out?: string): Promise<Imported & { folder: string }> {
  const data = await readJsonFile(file);
  const format = FORMATS.find(({ recognizes }) => recognizes(data));
  if (!format) throw new InputError(`${file}: This is not ${FORMATS.map(({ name }) => name).join(', or ')}.`);
  const { id, draft } = format.read(data, file);
  const folder = await chooseFolder(out, id);
  const imported = await draft(folder);
  await writeCase(folder, imported);
  return { ...imported, folder };
}
