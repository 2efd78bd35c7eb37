import { existsSync, readdirSync, readFileSync } from 'node:fs';

// The ELF note that comes before a build id of 20 bytes.
const BUILD_ID_NOTE = Buffer.from('\x04\0\0\0\x14\0\0\0\x03\0\0\0GNU\0');
const BUILD_ID_BYTES = 20;

/**
 * Debian's file of debug symbols for the C library, if it is installed. A sanitizer unpacks all of it for each report,
 * which triples the time of a crash, and only to name frames that we pass over.
 */
export function findLibcSymbols(): string[] {
  if (!existsSync('/usr/lib/debug/.build-id')) return [];
  return readdirSync('/usr/lib')
    .map((folder) => `/usr/lib/${folder}/libc.so.6`)
    .filter((library) => existsSync(library))
    .flatMap((library) => {
      const bytes = readFileSync(library);
      const start = bytes.indexOf(BUILD_ID_NOTE) + BUILD_ID_NOTE.length;
      const id = bytes.toString('hex', start, start + BUILD_ID_BYTES);
      const file = `/usr/lib/debug/.build-id/${id.slice(0, 2)}/${id.slice(2)}.debug`;
      return existsSync(file) ? [file] : [];
    });
}
