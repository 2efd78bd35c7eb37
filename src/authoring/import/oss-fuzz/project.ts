// A project's folder: project.yaml, the Dockerfile, and what that copies.
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import { parseAs } from '../../../store/json-file.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { oneLine } from '../../draft.ts';
import { type FolderFiles, readFolder, textIn, yamlIn } from '../folder-files.ts';
import { clonesIn } from '../shell/commands.ts';
import { type Instruction, readDockerfile, runScript } from '../shell/dockerfile.ts';

const settingsSchema = z.object({
  language: z.string().default('c++'),
  main_repo: z.string().default(''),
  fuzzing_engines: z.array(z.string()).catch(['libfuzzer']),
});

export interface OssFuzzProject extends FolderFiles {
  name: string;
  dockerfile: Instruction[];
  /** The project's own repository, as the Dockerfile spells it. */
  url: string;
}

const plain = (url: string): string => url.toLowerCase().replace(/^\w+:\/\/(www\.)?|(\.git)?\/*$/g, '');

/** `main_repo` is often a mirror of what is cloned, or the name that it once had. */
function mainClone(clones: string[], mainRepo: string, name: string): string | undefined {
  const named = (wanted: string) => (url: string) => basename(plain(url)) === wanted;
  return (
    clones.find((url) => plain(url) === plain(mainRepo)) ??
    clones.find(named(basename(plain(mainRepo)))) ??
    clones.find(named(name.toLowerCase()))
  );
}

export async function readProject(folder: string): Promise<OssFuzzProject> {
  const name = basename(resolve(folder));
  const { files, passedOver } = await readFolder(folder);
  const data = yamlIn(files, folder, 'project.yaml');
  const settings = parseAs(settingsSchema, data, join(folder, 'project.yaml'), 'a valid project');
  if (!['c', 'c++'].includes(settings.language.toLowerCase()))
    throw new InputError(
      `Its language is ${oneLine(settings.language)}, whose targets only the tools in OSS-Fuzz's image can build. C and C++ are imported.`,
    );
  if (!settings.fuzzing_engines.includes('libfuzzer'))
    throw new InputError('Its `fuzzing_engines` leave out libFuzzer.');
  const text = textIn(files, 'Dockerfile');
  if (text === undefined) throw new InputError('It has no Dockerfile, and so no build.');
  const dockerfile = readDockerfile(text);
  const url = mainClone(clonesIn(runScript(dockerfile)), settings.main_repo, name);
  if (!url)
    throw new InputError(
      'Its Dockerfile has no `git clone` of `main_repo`, so there is no place for the tree. Set `main_repo` to the URL that is cloned.',
    );
  return { name, files, passedOver, dockerfile, url };
}
