import { compact } from 'es-toolkit/array';
import type { Language } from '../../languages/common/language.ts';
import {
  type ProjectCommands,
  REACHED,
  SHOWS,
  type Stub,
  type StubRequest,
  type Stubs,
  type StubWriter,
} from '../../languages/common/stubs.ts';
import { HOST_LANGUAGE, LANGUAGES } from '../../languages/index.ts';
import { describeRepository, type Repository } from '../../verify/repository/describe.ts';
import { chooseFolder, writeCase } from '../case-folder.ts';
import { asId, type Draft, type DraftFile } from '../draft.ts';
import { type Identity, type InitOptions, REPORT_FILE, readIdentity } from '../identity.ts';
import { type Approach, approachTo } from './weaknesses.ts';

const [ATTACKS_FILE, BENIGN_FILE] = ['checks/attacks.json', 'checks/benign.json'];

export interface Started {
  folder: string;
  base: string;
  /** The language and the build tool, if they are known. */
  project?: string;
  detector?: string;
  /** Each file that the user must edit, with what to do there. */
  steps: [file: string, task: string][];
  notes: string[];
}

type AllStubs = Stubs & { judge: Stub };

interface CaseParts {
  repository: Repository;
  identity: Identity;
  cwe?: number;
  approach: Approach;
  stubs: AllStubs;
  /** The kind of report that shows the flaw, where a sanitizer is to give it. */
  sanitizer?: string;
}

const NO_FILES = { paths: new Set<string>(), read: () => '' };

const loadWriter = async (language?: Language): Promise<StubWriter | undefined> =>
  (await language?.stubs?.())?.stubs;

/** What the project's language lacks is written in ours, which can start any program. */
async function writeStubs(own: StubWriter | undefined, request: StubRequest): Promise<AllStubs> {
  const ours = (await loadWriter(HOST_LANGUAGE)) as StubWriter;
  const stubs = (own ?? ours).write(request);
  return { ...stubs, judge: stubs.judge ?? (ours.write({ ...request, files: NO_FILES }).judge as Stub) };
}

function commandsOf(
  { repository: { project }, stubs, sanitizer }: CaseParts,
  writer?: StubWriter,
): ProjectCommands {
  const builds = [project?.build, stubs.program?.build].filter((command) => command !== undefined);
  const commands = {
    env: project?.env,
    setup: project?.setup,
    build: builds.join(' &&\n') || undefined,
    test: project?.test,
  };
  return sanitizer && writer?.sanitize ? writer.sanitize(commands, sanitizer) : commands;
}

function commentsOf(
  { repository: { project }, stubs, approach, sanitizer }: CaseParts,
  base: string,
): Draft['comments'] {
  const noTest = project?.test
    ? ''
    : 'No test command was found. Add one above, as in `test: { run: make test }`. ';
  return {
    version: 'A patchassay case: one vulnerability, and the evidence that a fix must satisfy.',
    source: `The vulnerable tree: ${base} when this was written. \`verify --base\` names another.`,
    setup: 'Runs once, on the base. No other step has a network.',
    build: `Builds the base and each patched tree. ${stubs.program?.hint ?? ''}`,
    test: "Each test that passes on the base must pass with the patch. The base's copy of it runs.",
    checks: `${noTest}Add a check of \`kind: path\` for each other way to the flaw that you know.`,
    'checks.0': "The reported exploit. If the probe's attacks hold it, this check may go.",
    'checks.0.shows': sanitizer
      ? 'The kind of sanitizer report that the base gives.'
      : 'Printed only if the attack works.',
    'checks.0.reached':
      'Printed once the code under test has answered, so that a broken check never looks safe.',
    probes: 'A probe is called with variants of its attacks, to find a way around the fix.',
    'probes.0.detector': approach.task,
    'probes.0.judge': 'No built-in detector is known to fit, so this function says when the flaw shows.',
    'probes.0.attacks': 'Inputs that show the flaw on the base.',
    'probes.0.benign': 'Valid inputs, whose results the fix must keep.',
  };
}

function filesOf({ stubs, approach, identity: { advisory } }: CaseParts): Map<string, DraftFile> {
  const texts = compact([
    stubs.reproducer,
    stubs.probe,
    stubs.program?.support,
    !approach.detector && stubs.judge,
    { path: ATTACKS_FILE, text: `${JSON.stringify([approach.attack])}\n` },
    { path: BENIGN_FILE, text: `${JSON.stringify([approach.benign])}\n` },
    advisory && { path: REPORT_FILE, text: advisory.report },
  ]);
  return new Map(texts.map(({ path, text }) => [path, { content: text }]));
}

function evidenceOf({ stubs, approach: { detector }, sanitizer }: CaseParts): object {
  const shows = sanitizer ? { sanitizer } : SHOWS;
  return {
    checks: [{ name: 'reported', kind: 'reproducer', run: stubs.reproducer.run, shows, reached: REACHED }],
    probes: [
      {
        ...(stubs.program ? { run: stubs.program.run } : { call: stubs.probe.path }),
        ...(detector ? { detector } : { judge: stubs.judge.path }),
        attacks: ATTACKS_FILE,
        benign: BENIGN_FILE,
      },
    ],
  };
}

function stepsOf({ stubs, approach, repository }: CaseParts): Started['steps'] {
  return compact<Started['steps'][number] | false>([
    !repository.project?.test && ['case.yaml', 'Add `test`, with `setup` and `build` if it needs them.'],
    [stubs.probe.path, approach.task],
    !approach.detector && [stubs.judge.path, 'Say when the flaw shows.'],
    [ATTACKS_FILE, 'Replace the sample with the reported input.'],
    [BENIGN_FILE, 'Replace the sample with a few valid inputs.'],
    [stubs.reproducer.path, 'Run the reported exploit. Or delete its check from case.yaml.'],
  ]);
}

function notesOf({ identity: { advisory }, cwe, approach, stubs }: CaseParts): string[] {
  const [fix] = advisory?.fixCommits ?? [];
  return compact([
    !approach.detector &&
      (cwe
        ? `No detector is known to suit CWE-${cwe} here.`
        : 'With --cwe, a detector may take the place of the judge.'),
    stubs.note,
    advisory?.isWithdrawn && 'The advisory has been withdrawn.',
    fix && `The advisory names ${fix} as a fix. \`init --from-fix\` makes a case of that commit's tests.`,
  ]);
}

/** Writes a commented case for a repository, with stubs to fill in. Nothing of the project runs. */
export async function initCase(options: InitOptions): Promise<Started> {
  const { base = 'HEAD' } = options;
  const identity = await readIdentity(options);
  const repository = await describeRepository({ ...options, rev: base });
  const { project, workdir, root, commit, files } = repository;
  const id = identity.id ?? asId(repository.name);
  const folder = await chooseFolder(options.out, id);

  const writer = await loadWriter(LANGUAGES.find(({ name }) => name === project?.language));
  const { cwe, approach } = approachTo(identity.cwes, writer?.isWatched ?? false);
  const sanitizer = writer?.sanitize && approach.sanitizer;
  const stubs = await writeStubs(writer, {
    ...approach,
    isSanitized: sanitizer !== undefined,
    files,
    workdir,
  });
  const parts: CaseParts = { repository, identity, cwe, approach, stubs, sanitizer };
  await writeCase(folder, {
    fields: {
      id,
      title: identity.advisory?.title,
      weakness: cwe && `CWE-${cwe}`,
      report: identity.advisory && REPORT_FILE,
      source: { git: root, rev: commit },
      workdir: workdir === '.' ? undefined : workdir,
      ...commandsOf(parts, writer),
      ...evidenceOf(parts),
    },
    comments: commentsOf(parts, base),
    files: filesOf(parts),
  });
  return {
    folder,
    base: commit,
    project: project && `${project.language}, with ${project.tool}`,
    detector: approach.detector,
    steps: stepsOf(parts),
    notes: notesOf(parts),
  };
}
