/** For a language whose build files list its sources, which are compiled one by one and then linked. */
export interface NativeBuild {
  isSource(path: string): boolean;
  isHeader(path: string): boolean;
  isBuildScript(path: string): boolean;
  /** A build script of the base, with the patch's edits to its lists of sources and libraries, and no other. */
  followSources(base: string, patched: string, moved: string[]): string;
  /** A line by which the compiler, the linker or the build tool says that it could not build something. */
  errors: RegExp[];
  /** The names that the linker could not find. */
  undefinedSymbols(output: string): string[];
}
