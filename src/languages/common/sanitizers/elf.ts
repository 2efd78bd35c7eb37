/** What an ELF file tells about sanitizers. */
export interface ElfFacts {
  /** An object file, not yet linked to any runtime. */
  relocatable: boolean;
  /** It still has its full symbol table. */
  hasSymbols: boolean;
  /** Sanitizer symbols that it uses from elsewhere, and those that it defines. */
  imported: Set<string>;
  defined: Set<string>;
  /** The names of its shared libraries, among other strings. */
  dynamicStrings: Buffer;
  /** Sections where gcc records its command line: with -g or -frecord-gcc-switches. */
  recordedFlags: Buffer[];
}

const SYMTAB = 2;
const DYNSYM = 11;
const MAX_NAME = 48;
const RELEVANT = /^(?:__(?:[almt]|ub)san_|[amt]san\.module_ctor|_sub_I_00099_|_GLOBAL__sub_I_00099_)/;
const FLAG_SECTIONS = ['.debug_str', '.gnu.debuglto_.debug_str', '.GCC.command.line'];

export function isElf(binary: Buffer): boolean {
  return binary.toString('latin1', 0, 4) === '\x7fELF';
}

/** Reads ELF of either width and byte order. A field past the end of a damaged file reads as zero. */
export function readElf(binary: Buffer): ElfFacts {
  const wide = binary[4] === 2;
  const read = (from: Buffer, at: number, size: number): number => {
    if (at + size > from.length) return 0;
    if (size === 8) return Number(binary[5] === 2 ? from.readBigUInt64BE(at) : from.readBigUInt64LE(at));
    return binary[5] === 2 ? from.readUIntBE(at, size) : from.readUIntLE(at, size);
  };
  const word = wide ? 8 : 4;
  const table = read(binary, wide ? 40 : 32, word);
  const entrySize = wide ? 64 : 40;
  const section = (index: number) => {
    const at = table + index * entrySize;
    const start = read(binary, at + 8 + 2 * word, word);
    const size = read(binary, at + 8 + 3 * word, word);
    const link = read(binary, at + 8 + 4 * word, 4);
    const data = binary.subarray(start, start + size);
    return { name: read(binary, at, 4), type: read(binary, at + 4, 4), size, link, data };
  };
  // Values too large for the header are kept in section 0.
  const declared = table && (read(binary, wide ? 60 : 48, 2) || section(0).size);
  const namesIndex = read(binary, wide ? 62 : 50, 2);
  const names = section(namesIndex === 0xffff ? section(0).link : namesIndex).data;

  // One section of each kind, so that overlapping sections cannot multiply the work.
  const symbolTables = new Map<number, { symbols: Buffer; strings: Buffer }>();
  const flagSections = new Map<string, Buffer>();
  for (let index = 0; index < Math.min(declared, binary.length / entrySize); index++) {
    const { name, type, link, data } = section(index);
    if (type === SYMTAB || type === DYNSYM)
      symbolTables.set(type, { symbols: data, strings: section(link).data });
    else if (FLAG_SECTIONS.includes(stringAt(names, name))) flagSections.set(stringAt(names, name), data);
  }

  const imported = new Set<string>();
  const defined = new Set<string>();
  for (const { symbols, strings } of symbolTables.values()) {
    for (let at = 0; at < symbols.length; at += wide ? 24 : 16) {
      const name = stringAt(strings, read(symbols, at, 4));
      if (RELEVANT.test(name)) (read(symbols, at + (wide ? 6 : 14), 2) === 0 ? imported : defined).add(name);
    }
  }
  return {
    relocatable: read(binary, 16, 2) === 1,
    hasSymbols: symbolTables.has(SYMTAB),
    imported,
    defined,
    dynamicStrings: symbolTables.get(DYNSYM)?.strings ?? Buffer.alloc(0),
    recordedFlags: [...flagSections.values()],
  };
}

function stringAt(strings: Buffer, at: number): string {
  const text = strings.toString('latin1', at, at + MAX_NAME);
  const end = text.indexOf('\0');
  return end < 0 ? text : text.slice(0, end);
}
