import { readFile } from 'node:fs/promises';
import { sha256 } from '../../../workspace/cache.ts';
import { asId, type DraftFile } from '../../draft.ts';
import { REPORT_FILE } from '../../identity.ts';
import { provenBy } from '../../known-patches.ts';
import { restoring, storedName } from '../../stored-copy.ts';
import { asUnixFile, textIn } from '../folder-files.ts';
import type { FolderFormat, Imported, ImportOptions } from '../format.ts';
import { clonesIn, refuseDownloads } from '../shell/commands.ts';
import { sourceOf } from '../source.ts';
import { differencesOf } from './differences.ts';
import { type Flaw, readFlaw } from './flaw.ts';
import { readProject } from './project.ts';
import { relocated, replayScript } from './replay.ts';

const BUILDER_FILE = 'checks/oss-fuzz.sh';
const BUILDER = `"$CASE_DIR/${BUILDER_FILE}"`;
const CONTEXT = 'checks/project';
const CRASH_FILE = 'inputs/crash';

function contextFile([path, file]: [string, DraftFile]): [string, DraftFile] {
  const script = path.endsWith('.sh') ? asUnixFile(file.content).toString('latin1') : undefined;
  const content = script === undefined ? file.content : Buffer.from(relocated(script), 'latin1');
  return [`${CONTEXT}/${storedName(path)}`, { ...file, content }];
}

const REPRODUCE = `${BUILDER} run -artifact_prefix=/tmp/ "$CASE_DIR/${CRASH_FILE}"`;

const envOf = (url: string, { target, sanitizer, compilerFlags }: Flaw) => ({
  MAIN_REPO: url,
  FUZZ_TARGET: target,
  SANITIZER: sanitizer === 'leak' ? 'address' : sanitizer,
  SANITIZER_FLAGS: compilerFlags,
  // As in OSS-Fuzz, a failed assertion or a trap is the sanitizer's to report.
  ASAN_OPTIONS: 'handle_abort=1:handle_sigill=1',
});

async function read(folder: string, options: ImportOptions): Promise<Imported> {
  const project = await readProject(folder);
  const flaw = await readFlaw(options);
  const { name, files, url, dockerfile } = project;
  const { target, sanitizer } = flaw;
  const steps = dockerfile.filter(
    ({ name, text }) => options.setup === undefined || name !== 'RUN' || clonesIn(text).includes(url),
  );
  const replay = replayScript(steps);
  refuseDownloads(textIn(files, 'build.sh') ?? '', options);
  const hasScript = files.has('run_tests.sh') || replay.includes('run_tests.sh');
  const test = options.test ?? (hasScript ? `${BUILDER} test` : undefined);
  const proof = flaw.fix && provenBy(flaw.fix);
  const title = `The fuzz target ${target} of ${asId(name)} crashes`;
  const report = `# ${title}\n\nThe ${sanitizer} sanitizer reports an error when it reads \`${CRASH_FILE}\`.\n`;
  const setup = `${restoring(`"$CASE_DIR/${CONTEXT}"`, '"$HOME/context"')} && ${BUILDER} setup`;
  return {
    // A project has many flaws, and OSS-Fuzz's files give none of them an id.
    id: `${asId(name)}-${sha256(flaw.crash).slice(0, 8)}`,
    differences: differencesOf(project, flaw, options, test !== undefined),
    fields: {
      title,
      weakness: sanitizer === 'leak' ? 'CWE-401' : sanitizer === 'memory' ? 'CWE-457' : undefined,
      language: 'c',
      report: REPORT_FILE,
      source: sourceOf(flaw.clone, url, flaw.base),
      env: envOf(url, flaw),
      setup: options.setup?.trim() ? `${setup} || exit\n${options.setup}` : setup,
      build: `${BUILDER} build`,
      test,
      checks: [{ name: 'reported', kind: 'reproducer', run: REPRODUCE, shows: { sanitizer } }],
      fuzz: [{ engine: 'libfuzzer', target: `${BUILDER} run` }],
      ...proof?.fields,
      limits: { timeout: '1h' },
    },
    comments: {
      setup: 'Replays the Dockerfile, from checks/dockerfile.sh. $SRC, $OUT and $WORK are under $HOME.',
    },
    files: new Map<string, DraftFile>([
      [BUILDER_FILE, { content: await readFile(new URL('oss-fuzz.sh', import.meta.url)), executable: true }],
      ['checks/dockerfile.sh', { content: replay }],
      ...[...files].map(contextFile),
      [CRASH_FILE, { content: flaw.crash }],
      [REPORT_FILE, { content: report }],
      ...(proof?.files ?? []),
    ]),
  };
}

export const ossFuzz: FolderFormat = {
  name: 'an OSS-Fuzz project',
  flags: ['repository', 'setup', 'test', 'fuzzTarget', 'crash', 'base', 'fix', 'sanitizer'],
  isOneAtATime: true,
  recognizes: (names) => names.includes('project.yaml'),
  read,
};
