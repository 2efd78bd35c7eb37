// What each folder of src/ may import. docs/architecture.md gives the reasons.
const FOUNDATIONS = ['verdict', 'stats', 'sandbox', 'patch', 'case', 'store', 'languages'];
const SEARCH = ['evidence', 'search'];

const MAY_IMPORT = {
  verdict: [],
  stats: [],
  sandbox: [],
  patch: [],
  case: ['verdict', 'languages'],
  store: ['verdict'],
  languages: ['verdict', 'sandbox', 'patch'],
  workspace: FOUNDATIONS,
  evidence: [...FOUNDATIONS, 'workspace'],
  search: [...FOUNDATIONS, 'workspace', ...SEARCH],
  syntax: ['patch', 'verdict', 'languages'],
  gates: [...FOUNDATIONS, 'workspace', ...SEARCH, 'syntax'],
  verify: [...FOUNDATIONS, 'workspace', ...SEARCH, 'syntax', 'gates'],
  authoring: [...FOUNDATIONS, 'workspace', ...SEARCH, 'syntax', 'gates', 'verify'],
  report: ['verdict', 'stats', 'store', 'patch'],
  agents: [...FOUNDATIONS, 'workspace'],
  queue: ['verdict'],
  bench: [...FOUNDATIONS, 'workspace', 'queue', ...SEARCH, 'syntax', 'gates', 'verify', 'report', 'agents'],
  record: [...FOUNDATIONS, 'workspace', ...SEARCH, 'gates'],
  mcp: [...FOUNDATIONS, 'verify', 'report'],
  action: [...FOUNDATIONS, 'workspace', 'verify', 'report'],
  cli: [
    ...FOUNDATIONS,
    'workspace',
    ...SEARCH,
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
const IN_A_LANGUAGE = '^src/languages/(?!common/)[^/]+/';

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
      name: `${folder}-imports-downward`,
      severity: 'error',
      from: { path: inFolders([folder]) },
      to: { path: '^src/', pathNot: inFolders([folder, ...allowed]) },
    })),
    {
      name: 'only-the-list-imports-a-language',
      severity: 'error',
      from: { pathNot: [IN_A_LANGUAGE, '^src/languages/list\\.ts$'] },
      to: { path: IN_A_LANGUAGE },
    },
    {
      name: 'a-language-imports-only-what-is-common',
      severity: 'error',
      from: { path: '^src/languages/([^/]+)/' },
      to: { path: '^src/languages/', pathNot: '^src/languages/(common|$1)/' },
    },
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
