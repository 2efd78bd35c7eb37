// What each folder of src/ may import. docs/architecture.md gives the reasons.
const FOUNDATIONS = ['verdict', 'stats', 'sandbox', 'patch', 'case', 'store', 'languages'];

const MAY_IMPORT = {
  verdict: [],
  stats: [],
  sandbox: [],
  patch: [],
  case: ['verdict'],
  store: ['verdict'],
  languages: ['verdict', 'sandbox', 'patch'],
  workspace: FOUNDATIONS,
  probes: [...FOUNDATIONS, 'workspace', 'search'],
  search: [...FOUNDATIONS, 'workspace', 'probes'],
  syntax: ['patch', 'verdict', 'languages'],
  gates: [...FOUNDATIONS, 'workspace', 'probes', 'search', 'syntax'],
  verify: [...FOUNDATIONS, 'workspace', 'probes', 'search', 'syntax', 'gates'],
  authoring: [...FOUNDATIONS, 'workspace', 'probes', 'search', 'syntax', 'gates', 'verify'],
  report: ['verdict', 'stats', 'store', 'patch'],
  agents: [...FOUNDATIONS, 'workspace'],
  queue: ['verdict'],
  bench: [
    ...FOUNDATIONS,
    'workspace',
    'queue',
    'probes',
    'search',
    'syntax',
    'gates',
    'verify',
    'report',
    'agents',
  ],
  record: [...FOUNDATIONS, 'workspace', 'gates'],
  mcp: [...FOUNDATIONS, 'verify', 'report'],
  action: [...FOUNDATIONS, 'workspace', 'verify', 'report'],
  cli: [
    ...FOUNDATIONS,
    'workspace',
    'probes',
    'search',
    'gates',
    'verify',
    'authoring',
    'report',
    'agents',
    'queue',
    'bench',
    'record',
    'mcp',
    'action',
  ],
};

const inFolders = (names) => `^src/(${names.join('|')})/`;

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder}-imports-downward`,
      severity: 'error',
      from: { path: inFolders([folder]) },
      to: { path: '^src/', pathNot: inFolders([folder, ...allowed]) },
    })),
    {
      name: 'every-folder-is-listed',
      severity: 'error',
      from: { path: '^src/[^/]+/', pathNot: inFolders(Object.keys(MAY_IMPORT)) },
      to: {},
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    {
      name: 'only-declared-dependencies',
      severity: 'error',
      from: {},
      to: { dependencyTypes: ['npm-dev', 'npm-no-pkg', 'npm-unknown'], pathNot: '@types/' },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
