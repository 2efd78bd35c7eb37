// Unpacks a wheel or an sdist. Python reads every format that an index serves, and pip needs it anyway.

import { mkdir } from 'node:fs/promises';
import { InputError } from '../../../verdict/input-error.ts';
import type { ReleaseRequest } from '../../common/releases.ts';

// Only plain files are written, so no link can lead a later entry out of the folder.
const unpackScript = (limits: ReleaseRequest['limits']): string => `
import os, shutil, stat, sys, tarfile, zipfile

def entries(file):
    if tarfile.is_tarfile(file):
        archive = tarfile.open(file)
        for entry in archive:
            yield entry.name, entry.size, entry.mode, entry.isfile() and (lambda: archive.extractfile(entry))
    else:
        archive = zipfile.ZipFile(file)
        for entry in archive.infolist():
            mode = entry.external_attr >> 16
            is_file = not entry.is_dir() and not stat.S_ISLNK(mode)
            yield entry.filename, entry.file_size, mode, is_file and (lambda: archive.open(entry))

def unpack(file):
    total = 0
    for count, (name, size, mode, read) in enumerate(entries(file), 1):
        total += size
        if count > ${limits.files} or total > ${limits.bytes}:
            sys.exit("it is too large: a tree may hold 500,000 files and 4 GiB")
        if name.startswith("/") or ".." in name.split("/"):
            sys.exit("its entry %a leaves the folder" % name)
        if read:
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            with read() as source, open(name, "wb") as copy:
                shutil.copyfileobj(source, copy)
            os.chmod(name, 0o755 if mode & 0o100 else 0o644)

try:
    unpack(sys.argv[1])
except Exception as error:
    sys.exit(str(error))
`;

/** Returns the new folder. */
export async function unpackArchive(
  requirement: string,
  archive: string,
  { run, limits }: ReleaseRequest,
): Promise<string> {
  const cwd = `${archive}.files`;
  await mkdir(cwd);
  // `-I` keeps the current folder off the import path: the package's files must not be loaded as modules.
  const { ok, stderr } = await run('python3', ['-I', '-c', unpackScript(limits), archive], { cwd });
  if (!ok) throw new InputError(`Cannot unpack ${requirement}: ${stderr.trim()}.`);
  return cwd;
}
