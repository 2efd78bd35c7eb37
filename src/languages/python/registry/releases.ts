// Downloads one release with the user's own pip, which knows their index, and never lets it build anything.

import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../verdict/input-error.ts';
import type { ClientResult, ReleaseRequest, Releases } from '../../common/releases.ts';
import { unpackArchive } from './archive.ts';
import { arrangeSdist, arrangeWheel } from './layout.ts';

const NOT_LISTED = 64;
const DESCRIBE_PYTHON = 'import sys, sysconfig; print(sys.prefix, sys.version, sysconfig.get_platform())';
const PIP_FLAGS = ['--no-input', '--disable-pip-version-check', '--ignore-requires-python'];

// `pip download` runs an sdist's build back end, and no flag stops it. This borrows that command's settings,
// finder and session, and replaces the part that builds. If pip's internals move, it fails and runs nothing.
const downloadScript = (maxBytes: number): string => `
import hashlib, sys
from pip._internal.commands.download import DownloadCommand
from pip._vendor.packaging.specifiers import SpecifierSet

def fail(cause):
    print(cause, file=sys.stderr)
    return 1

class Download(DownloadCommand):
    def run(self, options, args):
        name, version = args[0].split("==")
        session = self.get_default_session(options)
        send, troubles = session.send, []

        # The finder takes an index that is down for one that lacks the release.
        def watch(request, **settings):
            try:
                response = send(request, **settings)
            except Exception as error:
                troubles.append(str(error))
                raise
            if response.status_code >= 400 and response.status_code != 404:
                troubles.append("The index answered with status %d." % response.status_code)
            return response

        session.send = watch
        finder = self._build_package_finder(options, session, ignore_requires_python=True)
        found = finder.find_best_candidate(name, SpecifierSet("==" + version)).best_candidate
        if not found:
            return fail("\\n".join(troubles)) if troubles else ${NOT_LISTED}
        link = found.link
        response = session.get(link.url.split("#")[0], headers={"Accept-Encoding": "identity"}, stream=True)
        response.raise_for_status()
        digest = hashlib.new(link.hash_name or "sha256")
        with open("release.whl" if link.is_wheel else "release", "wb") as file:
            for chunk in iter(lambda: response.raw.read(65536), b""):
                digest.update(chunk)
                file.write(chunk)
                if file.tell() > ${maxBytes}:
                    return fail("The download is too large.")
        if link.hash and link.hash != digest.hexdigest():
            return fail("The download does not have the hash that the index gives.")
        return 0

sys.exit(Download("download", "").main(sys.argv[1:]))
`;

const requirementOf = ({ name, version }: ReleaseRequest): string =>
  `${name.toLowerCase().replace(/[-_.]+/g, '-')}==${version}`;

/** The folder is empty, since Python imports from it first. */
const python = (request: ReleaseRequest, ...args: string[]): Promise<ClientResult> =>
  request.run('python3', [...args, ...PIP_FLAGS, '--', requirementOf(request)]);

async function unpackDownload(request: ReleaseRequest, { ok, stderr }: ClientResult): Promise<string> {
  const requirement = requirementOf(request);
  if (!ok) throw request.failure('pip', requirement, stderr);
  const [archive] = await readdir(request.folder);
  return unpackArchive(requirement, join(request.folder, archive as string), request);
}

/** The files of the sdist, as its archive holds them. */
export async function downloadSdist(request: ReleaseRequest): Promise<string> {
  const result = await python(request, '-c', downloadScript(request.limits.bytes), '--no-binary=:all:');
  if (result.status === NOT_LISTED)
    throw new InputError(
      `The Python index has no sdist of ${requirementOf(request)}, and no wheel that fits this Python.`,
    );
  return unpackDownload(request, result);
}

/** Takes a wheel if one fits this Python, or else the sdist. */
async function download(request: ReleaseRequest): Promise<string> {
  const wheel = await python(
    request,
    '-m',
    'pip',
    'download',
    '--no-deps',
    '--only-binary=:all:',
    '--dest=.',
  );
  if (!wheel.ok && wheel.stderr.includes('No matching distribution'))
    return arrangeSdist(await downloadSdist(request));
  return arrangeWheel(await unpackDownload(request, wheel));
}

export const releases: Releases = {
  type: 'pypi',
  exact: {
    // Anything looser would let pip read the requirement as a range, an address or a folder, and build that.
    pattern:
      /^[a-z\d]([\w.-]*[a-z\d])?@v?(\d+!)?\d+(\.\d+)*([._-]?(a|b|c|rc|alpha|beta|pre|post|dev)\d*|-\d+)*(\+[a-z\d.]+)?$/i,
    description: 'an exact PyPI release',
    example: 'name@1.2.3',
  },
  async cacheKey(request, { saved, variables }) {
    const indexes = [...saved, ...variables].filter(([key]) => /index|find.links/i.test(key));
    // Which wheel fits depends on the interpreter.
    const { ok, stdout, stderr } = await request.run('python3', ['-I', '-c', DESCRIBE_PYTHON]);
    if (!ok) throw request.failure('pip', requirementOf(request), stderr);
    return [requirementOf(request), indexes, stdout];
  },
  download,
};
