import { channel } from 'node:diagnostics_channel';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

const LONG_CHARACTERS = 2 ** 20;
// No large buffer is then left to wait for the collector.
const BLOCK_BYTES = 2 ** 16;

// For the command line, which may tune its own process as a library may not.
const announceCopy = (): void => channel('patchassay:long-output').publish({});

// Apart, since the closures of one function keep alive what any of them holds.
const unpacker = (blocks: Buffer[]) => (): string => {
  announceCopy();
  return blocks.map((block) => inflateRawSync(block, { chunkSize: BLOCK_BYTES + 1 }).toString()).join('');
};

/** Gives a text back on request, and meanwhile holds a long one compressed. Each check keeps some runs to the end. */
export function packText(text: string): () => string {
  if (text.length < LONG_CHARACTERS) return () => text;
  announceCopy();
  const [encoder, block, blocks] = [new TextEncoder(), Buffer.alloc(BLOCK_BYTES), [] as Buffer[]];
  for (let at = 0; at < text.length; ) {
    const { read, written } = encoder.encodeInto(text.slice(at), block);
    // The copy is of the right size, where zlib's own buffer is larger.
    blocks.push(Buffer.from(deflateRawSync(block.subarray(0, written), { level: constants.Z_BEST_SPEED })));
    at += read;
  }
  return unpacker(blocks);
}
