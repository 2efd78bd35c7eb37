import { upFrom } from '../common/project.ts';
import {
  JUDGE_TASK,
  REACHED,
  SHOWS,
  type Stub,
  type StubRequest,
  type Stubs,
  type StubWriter,
  unfilled,
  unfilledJudge,
} from '../common/stubs.ts';
import { readPackageJson } from './package-json.ts';

type Flavor = 'commonjs' | 'module' | 'typescript';

interface FlavorTexts {
  extension: string;
  /** How a probe imports the project, and how a script does, which has no help to find the tree. */
  imports: { probe: string; script: string };
  probeHead: string;
  judgeHead: string;
}

const SPELLINGS: Record<Flavor, FlavorTexts> = {
  commonjs: {
    extension: 'cjs',
    imports: {
      probe: "const { lookUp } = require('./index.js');",
      script: "const { lookUp } = require(process.cwd() + '/index.js');",
    },
    probeHead: 'module.exports = async function probe(input)',
    judgeHead: 'module.exports = function judge({ input, result, threw })',
  },
  module: {
    extension: 'mjs',
    imports: {
      probe: "import { lookUp } from './index.js';",
      script: "const { lookUp } = await import(process.cwd() + '/index.js');",
    },
    probeHead: 'export default async function probe(input)',
    judgeHead: 'export default function judge({ input, result, threw })',
  },
  typescript: {
    extension: 'mts',
    imports: {
      probe: "import { lookUp } from './src/index.ts';",
      script: "const { lookUp } = await import(process.cwd() + '/dist/index.js');",
    },
    probeHead: 'export default async function probe(input: unknown): Promise<unknown>',
    judgeHead:
      'export default function judge({ input, result, threw }: { input: unknown; result: unknown; threw: unknown }): boolean',
  },
};

function judgeStub(flavor: Flavor): Stub {
  const { extension, judgeHead } = SPELLINGS[flavor];
  const path = `checks/judge.${extension}`;
  return {
    path,
    text: `// ${JUDGE_TASK}\n${judgeHead} {\n  throw new Error('${unfilledJudge(path)}');\n}\n`,
  };
}

function probeStub(flavor: Flavor, { task }: StubRequest): Stub {
  const { extension, imports, probeHead } = SPELLINGS[flavor];
  const path = `checks/probe.${extension}`;
  const text = `// Paths are looked up in the project's folder, as in:
// ${imports.probe}

// ${task} To throw is to refuse the input.
${probeHead} {
  // The search changes types too. Drop this line if real callers can pass other things.
  if (typeof input !== 'string') throw new Error('not a string');
  throw new Error('${unfilled(path)}');
}
`;
  return { path, text };
}

/** Plain Node runs it, so in a TypeScript project it is JavaScript, and imports what the build made. */
function reproducerStub(flavor: Flavor, { attack }: StubRequest): Stubs['reproducer'] {
  const path = `checks/reproducer.${flavor === 'commonjs' ? 'cjs' : 'mjs'}`;
  const text = `// The reported exploit, with a harmless effect. It runs in the project's folder, as in:
// ${SPELLINGS[flavor].imports.script}

// Return whether the input had its effect. Catch the error by which a fix may refuse it.
async function isVulnerable(input) {
  console.error('${unfilled(path)}');
  process.exit(2);
}

isVulnerable(${JSON.stringify(attack)}).then((shows) => {
  if (shows) console.log('${SHOWS}');
  console.log('${REACHED}');
});
`;
  return { path, text, run: `node "$CASE_DIR/${path}"` };
}

function flavorOf({ files, workdir }: StubRequest): Flavor {
  // Many JavaScript packages keep a tsconfig.json only to check their declarations.
  const sources = [...files.paths].filter(
    (path) => upFrom(path).includes(workdir) && !/\.d\.[cm]?ts$/.test(path),
  );
  const countOf = (pattern: RegExp): number => sources.filter((path) => pattern.test(path)).length;
  if (countOf(/\.[cm]?tsx?$/) > countOf(/\.[cm]?jsx?$/)) return 'typescript';
  return readPackageJson(files, workdir).type === 'module' ? 'module' : 'commonjs';
}

const TSCONFIG_NOTE =
  "If your tsconfig.json takes in the case's folder, add that to its `exclude`, or tsc compiles the stubs.";

function write(request: StubRequest): Stubs {
  const flavor = flavorOf(request);
  return {
    probe: probeStub(flavor, request),
    reproducer: reproducerStub(flavor, request),
    judge: judgeStub(flavor),
    note: flavor === 'typescript' ? TSCONFIG_NOTE : undefined,
  };
}

export const stubs: StubWriter = { write, isWatched: true };
