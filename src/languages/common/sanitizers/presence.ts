import { uniq } from 'es-toolkit/array';
import { type ElfFacts, isElf, readElf } from './elf.ts';

const ARCHIVE = '!<arch>\n';
const MEMBER_HEADER = 60;
/** The checks that gcc accepts by name in place of `undefined`. */
const UNDEFINED_CHECKS = /^(?:undefined|bounds|null|alignment|shift|object-size|.*-overflow|.*-by-zero)/;

/**
 * The sanitizers whose instrumentation an object, library or executable carries, or undefined for other files.
 *
 * What cannot be told apart: without -g, an object with nothing for UBSan to check is the same as a plain one.
 * A linked file gets the benefit of that doubt if it has UBSan's runtime, and so does a stripped one with any
 * static runtime. LeakSanitizer is only a runtime, so no object has it. Without -g,
 * an -flto object shows nothing, since its code is generated at link time.
 */
export function sanitizersIn(binary: Buffer): string[] | undefined {
  if (!isElf(binary) && binary.toString('latin1', 0, ARCHIVE.length) !== ARCHIVE) return undefined;
  return uniq(elfFilesIn(binary).flatMap((file) => instrumentation(readElf(file)))).sort();
}

/** Whether this is an -flto object or archive. It has no code yet, and so may show no sanitizer. */
export const awaitsLinking = (binary: Buffer): boolean =>
  elfFilesIn(binary).some((file) => readElf(file).relocatable && file.includes('.gnu.lto_'));

const elfFilesIn = (binary: Buffer): Buffer[] =>
  isElf(binary) ? [binary] : [...archiveMembers(binary)].filter(isElf);

function* archiveMembers(archive: Buffer): Generator<Buffer> {
  for (let at = ARCHIVE.length; at + MEMBER_HEADER <= archive.length; ) {
    const size = Number.parseInt(archive.toString('latin1', at + 48, at + 58), 10);
    if (!(size >= 0)) return;
    yield archive.subarray(at + MEMBER_HEADER, at + MEMBER_HEADER + size);
    at += MEMBER_HEADER + size + (size % 2);
  }
}

function instrumentation(elf: ElfFacts): string[] {
  const imports = (pattern: RegExp) => [...elf.imported].some((name) => pattern.test(name));
  const defines = (pattern: RegExp) => [...elf.defined].some((name) => pattern.test(name));
  const links = (library: string) => elf.dynamicStrings.includes(`\0${library}.so`);
  const recorded = recordedSanitizers(elf.recordedFlags);

  // Linking alone brings in `__asan_init`. Only the compiler adds a constructor, and it does so for every file.
  const hasConstructor = !elf.hasSymbols || defines(/sub_I_00099_|module_ctor/);
  const starts = (runtime: string) =>
    elf.defined.has(`__${runtime}_init`)
      ? hasConstructor
      : elf.imported.has(`__${runtime}_init`) && (elf.relocatable || (elf.hasSymbols && hasConstructor));
  // The static runtimes of the others hold UBSan's and LeakSanitizer's as well.
  const bundled = defines(/^__[amt]san_init/);
  const hasUndefinedRuntime = links('libubsan') || (defines(/^__ubsan_handle_/) && !bundled);

  const present = {
    address: imports(/^__asan_(?:version_mismatch_check|report_|register_globals)/) || starts('asan'),
    leak: links('liblsan') || (elf.defined.has('__lsan_init') && !bundled),
    memory: imports(/^__msan_(?:init|warning)/) || starts('msan'),
    thread: imports(/^__tsan_(?:func_entry|read|write)/) || starts('tsan'),
    // clang's runtimes import a `cfi` handler themselves. Where gcc recorded its flags, they settle the doubt.
    undefined: imports(/^__ubsan_handle_(?!cfi_)/) || (hasUndefinedRuntime && recorded === undefined),
  };
  return [...Object.entries(present).flatMap(([name, has]) => (has ? [name] : [])), ...(recorded ?? [])];
}

/** What gcc's recorded command lines ask for, or undefined if it recorded none. */
function recordedSanitizers(sections: Buffer[]): string[] | undefined {
  const commands = sections
    .flatMap((section) => section.toString('latin1').match(/(?<=^|\0)GNU [CG][^\0]*/g) ?? [])
    // With -gno-record-gcc-switches, only the compiler's name is there.
    .filter((command) => command.includes(' -'));
  return commands.length > 0 ? commands.flatMap((command) => [...enabledBy(command)]) : undefined;
}

function enabledBy(command: string): Set<string> {
  const enabled = new Set<string>();
  for (const [, negated, list = ''] of command.matchAll(/-f(no-)?sanitize=([a-z,-]{1,500})/g)) {
    for (const flag of list.split(',')) {
      const name = UNDEFINED_CHECKS.test(flag) && !negated ? 'undefined' : flag;
      if (negated && flag === 'all') enabled.clear();
      else if (negated) enabled.delete(name);
      else if (['address', 'thread', 'undefined'].includes(name)) enabled.add(name);
    }
  }
  return enabled;
}
