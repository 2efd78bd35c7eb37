import type { Language } from '../common/language.ts';
import { cmakeLists } from './cmake/cmake-lists.ts';
import { filesWithErrors, native } from './compiler.ts';
import { makefile } from './makefile.ts';
import { plantFailure } from './plant.ts';
import { isTestProgram } from './test-program.ts';

export const c: Language = {
  name: 'c',
  extensions: ['.c', '.cc', '.cpp', '.cxx'],
  protection: {
    discoversTests: false,
    tests: [`**/{test_*,*_test,*_tests,*_unittest}.{c,cc,cpp,cxx,h}`, `{test,tests,test-*}.{c,cc,cpp,cxx,h}`],
    isTestProgram,
    runnerFiles: ['**/CTest{Custom,Config}.{cmake,ctest}{,.in}', '**/CMake{,User}Presets.json'],
    manifests: [makefile, cmakeLists],
    plantFailure,
  },
  filesWithErrors,
  native,
};
