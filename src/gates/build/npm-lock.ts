import { z } from 'zod';

const lockFormat = z.object({
  packages: z.record(
    z.string(),
    z.looseObject({
      version: z.string().optional(),
      resolved: z.string().optional(),
      integrity: z.string().optional(),
      hasInstallScript: z.boolean().optional(),
      inBundle: z.boolean().optional(),
    }),
  ),
});

type Packages = z.output<typeof lockFormat>['packages'];

function packagesIn(text: string): Packages | undefined {
  try {
    return lockFormat.parse(JSON.parse(text.trim())).packages;
  } catch {
    return undefined;
  }
}

const hostOf = (address = ''): string | undefined =>
  URL.canParse(address) ? new URL(address).origin : undefined;

/**
 * Whether all that a lockfile changes is a release with a hash, from a registry that the base uses.
 * npm runs the scripts of a package from git or from a folder even when it is told not to. One with an install script
 * might not work without it, and its failure would be blamed on the patch.
 */
export function changesOnlyReleases(before: string, after: string): boolean {
  const [old = {}, fresh] = [packagesIn(before), packagesIn(after)];
  if (!fresh) return false;
  const known = new Set(
    Object.values(old).flatMap(({ resolved }) => (resolved?.startsWith('http') ? hostOf(resolved) : [])),
  );
  return Object.entries(fresh).every(([path, entry]) => {
    const { version = '', resolved, integrity, hasInstallScript, inBundle } = entry;
    const isFetched = resolved === undefined || /^https?:.*\.tgz$/.test(resolved);
    if (!path.includes('node_modules/')) return path === '';
    if (!isFetched || !/^\d+\.\d+\.\d+[\w.+-]*$/.test(version)) return false;
    if (JSON.stringify(entry) === JSON.stringify(old[path])) return true;
    return (
      (integrity !== undefined || inBundle === true) &&
      !hasInstallScript &&
      (!resolved || known.has(hostOf(resolved)))
    );
  });
}
