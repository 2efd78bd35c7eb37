import { basename } from 'node:path';
import type { BuildRules, CaseCommands, CompilerCacheRules } from '../common/build-rules.ts';
import { changesCachedDefault } from './cmake/cmake-lists.ts';
import { callsCompiler } from './compiler.ts';
import { isBuildScript, isCFile, isCSource } from './source-lists.ts';

// Where Arch and Alpine, Fedora and Debian keep ccache under each compiler's name. With no ccache, they are not there.
const CCACHE_PATH = '/usr/lib/ccache/bin:/usr/lib64/ccache:/usr/lib/ccache';
const CCACHE_MODES = {
  fill: {},
  read: { CCACHE_READONLY: '1', CCACHE_READONLY_DIRECT: '1' },
  preprocess: { CCACHE_READONLY: '1', CCACHE_NODIRECT: '1' },
};

const compilerCache: CompilerCacheRules = {
  wrap: (command) => `PATH=${CCACHE_PATH}:$PATH; ${command}`,
  env: (folder, mode) => ({
    CCACHE_TEMPDIR: '/tmp/ccache',
    CCACHE_NOSTATS: '1',
    // They are read-only, and their state is in the key of the base's build.
    CCACHE_IGNOREHEADERS: '/usr/include:/usr/lib/gcc',
    // Every source file was copied a moment ago, which ccache would take for an edit in progress.
    CCACHE_SLOPPINESS: 'include_file_ctime',
    CCACHE_DIR: folder,
    ...CCACHE_MODES[mode],
  }),
  // C++'s own headers have no extension.
  mayBeIncluded: /(^|\/)[^./]+$|\.(h\w*|c|cc|cpp|cxx|inc|inl|def|[it]pp|tcc)$/i,
  systemHeaders: ['/usr/include', '/usr/local/include'],
  // The assembler reads such a file after ccache has had its look.
  includesUnseen(path, read) {
    if (/\.(s|sx|asm)$/i.test(path)) return /\.include\b/i.test(read());
    // In C the directive is inside a string, and a field of that name has no quote after it.
    return isCFile(path) && /\.include\b(\s|\\t)*\\?"/i.test(read());
  },
};

const compilesOnlyInSetup = ({ setup = '', build, checks }: CaseCommands): boolean =>
  callsCompiler(setup) && !build && !checks.some(({ run }) => callsCompiler(run));

export const build: BuildRules = {
  outdatesSetup: ({ path, before, after }, commands) =>
    /(^|\/)CMakeLists\.txt$|\.cmake$/.test(path)
      ? /\bcmake\s/.test(commands.setup ?? '') && changesCachedDefault(before(), after())
      : isCFile(path) && compilesOnlyInSetup(commands),
  staleAfter(edits) {
    // Many Makefiles do not know that objects depend on headers and on flags.
    const mustCompile = edits.some(
      ({ path }) => isBuildScript(path) || /\.(inc|def)$/.test(path) || (isCFile(path) && !isCSource(path)),
    );
    // CMake expands a `file(GLOB)` anew only once its lists have changed.
    const mustConfigure = edits.some(({ path, comesOrGoes }) => comesOrGoes && isCSource(path));
    return (path) => (isCSource(path) ? mustCompile : mustConfigure && basename(path) === 'CMakeLists.txt');
  },
  compilerCache,
};
