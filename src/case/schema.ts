import { z } from 'zod';
import { OUTCOMES } from '../verdict/verdict.ts';
import { MAX_CHECKS, MAX_OUTPUT_BYTES, MAX_SERVICES } from './bounds.ts';
import { checkSchema, suiteSchema } from './check-schema.ts';
import type { NamedDetector } from './detector-options.ts';
import {
  anyText,
  command,
  duration,
  innerPath,
  integer,
  list,
  mapping,
  oneOrMore,
  shortOrLong,
  size,
  text,
  word,
} from './fields.ts';
import { isPackageUrl, namesOneRelease } from './origins.ts';
import { compareSchema, faultSchema, fuzzSchema, probeSchema } from './search-schema.ts';

function pathOrPackage(error: string) {
  return text(error).refine((origin) => !isPackageUrl(origin) || namesOneRelease(origin), {
    error: 'a package URL with a type, a name and a version, such as `pkg:npm/minimist@1.2.0`',
  });
}

// Git would read a leading `-` as an option.
const NO_OPTION = /^[^\s-]/;

const source = shortOrLong(
  pathOrPackage('a folder or a package URL, such as `project`').refine(
    (origin) => isPackageUrl(origin) || !/^([a-z+]+:\/\/|git@)/i.test(origin),
    { error: 'a folder or a package URL. For a repository, write `{ git: URL, rev: REVISION }`' },
  ),
  mapping('{ git: URL, rev: v1.2.0 }', {
    git: text("a repository's URL or path that does not begin with `-`", NO_OPTION).describe(
      "The repository's URL or path.",
    ),
    rev: text('a commit, tag or branch that does not begin with `-`, such as `v1.2.0`', NO_OPTION).describe(
      'The vulnerable revision.',
    ),
  }),
  'a folder, a package URL such as `pkg:npm/minimist@1.2.0`, or `{ git: URL, rev: REVISION }`',
);

const imageName = text(
  "an image's name, such as `python:3.12`, or `oci-archive:FILE` or `docker-archive:FILE`",
  /^((oci|docker)-archive:[^:]+|(?!(oci|dir|docker-daemon):)[a-zA-Z0-9](?!.*\/\/)[\w./:@-]*)$/,
);

const image = shortOrLong(
  imageName,
  mapping('{ from: python:3.12, tree: /testbed }', {
    from: imageName.describe("The image's name, or `oci-archive:FILE` or `docker-archive:FILE`."),
    tree: text(
      "an absolute path in the image that is the project's own, such as `/testbed`",
      /^(?!\/(dev|proc|run|sandbox|sys|tmp|var\/tmp)(\/|$)|\/(bin|etc|lib|sbin|usr|var)\/?$)(\/(?!\.\.?(\/|$))[^/]+)+\/?$/,
    )
      .optional()
      .describe('Where the image has its own copy of the project. The tree takes its place.'),
  }),
  "an image's name, such as `python:3.12`, or `{ from: NAME, tree: /testbed }`",
);

const patch = pathOrPackage('a path or a package URL, such as `patches/fix.diff`');

const service = mapping('{ name: db, run: ./start-db, ready: ./ping-db }', {
  name: text('a name, such as `db`').describe('Unique among the services.'),
  run: command('./start-db').describe('The command that runs the service.'),
  ready: command('./ping-db').describe('A command that succeeds once the service is ready.'),
  timeout: duration().optional().describe('How long it may take to get ready. The default is 60s.'),
});

const known = mapping('{ patch: patches/naive.diff, expect: incomplete }', {
  patch: patch.describe('A path or a package URL.'),
  expect: oneOrMore(word(OUTCOMES), `one or more of ${OUTCOMES.join(', ')}`, 1).describe(
    'The right outcome, or a list of them.',
  ),
});

const limits = mapping('{ timeout: 10m, memory: 4GiB }', {
  timeout: duration().optional().describe('Time for one command. The default is 10m.'),
  memory: size().optional().describe('The default is 4GiB.'),
  processes: integer('a whole number from 1 to 4194304, such as `1024`', 1, 4_194_304)
    .optional()
    .describe('The default is 1024.'),
  disk: size().optional().describe('The default is 4GiB.'),
  output: size({ most: MAX_OUTPUT_BYTES, label: '128MiB' })
    .optional()
    .describe('The default is 16MiB, and the most is 128MiB.'),
});

const variableName = z.string().regex(/^(?!(?:CASE_DIR|HOME)$)[A-Za-z_][A-Za-z0-9_]*$/);

/** A case as it is written. */
export const caseSchema = (detectors: NamedDetector[]) =>
  mapping('{ version: 1, id: my-case, source: project }', {
    version: integer('`1`', 1, 1).describe('The version of the case format.'),
    id: text(
      'a name of letters, digits, `.`, `_` and `-`, such as `static-files`',
      /^(?!\.+$)[\w.-]+$/,
    ).describe("The case's name in verdicts."),
    title: text('a line of text').optional().describe('What is wrong, in a line.'),
    weakness: text('text, such as `CWE-22`').optional().describe('The class of flaw, such as CWE-22.'),
    language: text('a language, such as `python`')
      .optional()
      .describe('For benchmark reports. The default is the one that most of the source is in.'),
    tags: oneOrMore(word(['held-out']), '`[held-out]`')
      .optional()
      .describe('Benchmark reports keep `held-out` cases apart.'),
    report: text('a path, such as `report.md`')
      .optional()
      .describe("A file with the vulnerability's report."),
    source: source.describe('The vulnerable tree: a folder, a package URL or a git revision.'),
    image: image.optional().describe("A container image to run in, in place of this machine's toolchains."),
    workdir: innerPath('the tree', 'packages/api').optional().describe('Where in the tree commands run.'),
    env: z
      .record(variableName, anyText('text, such as `test`'), {
        error: 'a mapping, such as `{ NODE_ENV: test }`',
      })
      .optional()
      .describe('Environment variables for commands.'),
    services: list(service, MAX_SERVICES).optional().describe('Servers that start fresh for each check.'),
    setup: command('npm ci').optional().describe('Installs dependencies. The only step with a network.'),
    build: command('make').optional().describe('Builds the base and each patched tree.'),
    test: suiteSchema.optional().describe("The project's test suite."),
    protect: oneOrMore(text('a glob, such as `fixtures/**`'), 'a list of globs, such as `[fixtures/**]`')
      .optional()
      .describe('More files that always come from the base.'),
    mayChange: oneOrMore(text("a test's name or file"), 'a list of test names or files')
      .optional()
      .describe('Tests that the fix is meant to change, by name or file.'),
    checks: list(checkSchema, MAX_CHECKS).optional().describe('Commands whose results are evidence.'),
    probes: list(probeSchema(detectors), MAX_CHECKS)
      .optional()
      .describe('Functions to call with many inputs.'),
    fuzz: list(fuzzSchema, MAX_CHECKS).optional().describe('Fuzz targets.'),
    faults: list(faultSchema, MAX_CHECKS).optional().describe('Commands to run with injected failures.'),
    compare: list(compareSchema, MAX_CHECKS)
      .optional()
      .describe('Commands to run on valid files, on both trees.'),
    reference: patch.optional().describe('The accepted fix: a path or a package URL.'),
    firstFix: patch
      .optional()
      .describe('The fix that people first shipped, for `bench grade --first-fixes`.'),
    known: list(known, MAX_CHECKS)
      .optional()
      .describe('Patches whose outcomes `patchassay validate` confirms.'),
    limits: limits.optional().describe('What each command may use.'),
  }).meta({
    title: 'patchassay case',
    description: 'A vulnerability, and the evidence that a fix must satisfy.',
  });

export type CaseSchema = ReturnType<typeof caseSchema>;
export type WrittenCase = z.output<CaseSchema>;
