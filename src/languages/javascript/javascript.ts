import type { Language } from '../common/language.ts';
import { packageJson, packageLock } from './package-json.ts';
import { markEnd, plantFailure } from './plant.ts';
import { runtime } from './runtime.ts';

const CODE = '{js,cjs,mjs,jsx,ts,cts,mts,tsx}';

export const javascript: Language = {
  name: 'javascript',
  extensions: ['.js', '.cjs', '.mjs', '.jsx', '.ts', '.cts', '.mts', '.tsx'],
  protection: {
    discoversTests: true,
    tests: [
      '**/{__tests__,__mocks__,__snapshots__}/**',
      `**/*.{test,spec}.${CODE}`,
      `**/*_test.${CODE}`,
      // Deeper in a tree, these names are as likely to be product code.
      `{test,tests,test-*,*-test}.${CODE}`,
    ],
    isTestProgram: (isHinted, read) => isHinted && /^(assert[.(]|(test|it|describe)\(['"`])/m.test(read()),
    runnerFiles: [
      '**/.{mocharc,taprc,nycrc,c8rc}{,.*}',
      '**/{jest,vitest,ava,nyc}.{config,setup,workspace}.*',
      '**/{mocha.opts,karma.conf.*,jasmine.json,node.config.json}',
      // These can swap the shell or the interpreter that runs a script.
      '**/.{npmrc,yarnrc,yarnrc.yml}',
      '**/node_modules/.bin/*',
    ],
    manifests: [
      packageJson,
      packageLock,
      { files: ['**/{yarn.lock,pnpm-lock.yaml,bun.lock}'], dependencies: (text) => text },
    ],
    plantFailure,
    markEnd,
  },
  runtime,
};
