import {
  type Brief,
  JUDGE_TASK,
  REACHED,
  SHOWS,
  type Stub,
  type Stubs,
  unfilled,
  unfilledJudge,
} from './stubs.ts';

export type Dialect = 'commonjs' | 'module' | 'typescript';

interface Syntax {
  extension: string;
  /** How a probe imports the project, and how a script does, which has no help to find the tree. */
  imports: { probe: string; script: string };
  probeHead: string;
  judgeHead: string;
}

const SYNTAX: Record<Dialect, Syntax> = {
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

export function judgeStub(dialect: Dialect): Stub {
  const { extension, judgeHead } = SYNTAX[dialect];
  const path = `checks/judge.${extension}`;
  return {
    path,
    text: `// ${JUDGE_TASK}\n${judgeHead} {\n  throw new Error('${unfilledJudge(path)}');\n}\n`,
  };
}

function probeStub(dialect: Dialect, { task }: Brief): Stub {
  const { extension, imports, probeHead } = SYNTAX[dialect];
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
function reproducerStub(dialect: Dialect, { attack }: Brief): Stubs['reproducer'] {
  const path = `checks/reproducer.${dialect === 'commonjs' ? 'cjs' : 'mjs'}`;
  const text = `// The reported exploit, with a harmless effect. It runs in the project's folder, as in:
// ${SYNTAX[dialect].imports.script}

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

export const javascriptStubs = (dialect: Dialect, brief: Brief): Stubs => ({
  probe: probeStub(dialect, brief),
  reproducer: reproducerStub(dialect, brief),
  judge: judgeStub(dialect),
});
