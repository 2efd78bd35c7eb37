// Tells apart the ways to name a source, a patch or an image: a path, a package URL, a git remote and an archive.

import { resolve } from 'node:path';
import { PackageURL } from 'packageurl-js';
import type { Image } from './case.ts';
import type { WrittenCase } from './schema.ts';

export function isPackageUrl(origin: string): boolean {
  return /^pkg:/i.test(origin);
}

/** A URL, or git's `[user@]host:path`, which has a colon before any slash. */
export function isRemote(repository: string): boolean {
  return /^[^/]+:/.test(repository);
}

/** Escapes a scope's `@`. The library's own form would also lower the case, and so rename `JSONStream`. */
export function escapeScope(url: string): string {
  return url.replace(/^pkg:(\/*[^/]+)\/@/i, 'pkg:$1/%40').replace(/^pkg:/i, 'pkg:');
}

export function namesOneRelease(url: string): boolean {
  try {
    return Boolean(PackageURL.fromString(escapeScope(url)).version);
  } catch {
    return false;
  }
}

/** A package URL, or an absolute path. */
export function resolvePatch(origin: string, folder: string): string {
  return isPackageUrl(origin) ? escapeScope(origin) : resolve(folder, origin);
}

type WrittenImage = NonNullable<WrittenCase['image']>;

/** The archive that an image comes from, as it is written. */
export function archiveOf(image: WrittenImage): { transport: Image['transport']; file: string } | undefined {
  const from = typeof image === 'string' ? image : image.from;
  const [, transport, file] = /^(oci-archive|docker-archive):(.+)$/s.exec(from) ?? [];
  return file ? { transport: transport as Image['transport'], file } : undefined;
}

export function buildImage(image: WrittenImage, folder: string): Image {
  const { from, tree } = typeof image === 'string' ? { from: image, tree: undefined } : image;
  const archive = archiveOf(image);
  return {
    transport: archive?.transport ?? 'docker',
    location: archive ? resolve(folder, archive.file) : from,
    ...(tree && { tree: tree.replace(/\/$/, '') }),
  };
}
