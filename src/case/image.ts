import { resolve } from 'node:path';
import type { Image } from './case.ts';
import type { WrittenCase } from './schema.ts';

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
