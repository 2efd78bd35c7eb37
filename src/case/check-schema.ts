import { z } from 'zod';
import { FORMAT_NAMES } from '../languages/formats.ts';
import { command, duration, flag, integer, mapping, oneOrMore, shortOrLong, text, word } from './fields.ts';

const FLAW_KINDS = ['reproducer', 'path', 'cleanup', 'new-flaw'] as const;

const OTHER_KINDS = ['behavior', 'maintainer', 'analysis'] as const;

// Not `os.constants.signals`, which would make the published schema depend on the machine.
const SIGNALS = 'ABRT ALRM BUS FPE HUP ILL INT KILL PIPE QUIT SEGV SYS TERM TRAP USR1 USR2 XCPU XFSZ'.split(
  ' ',
);

const exitStatus = integer('an exit status from 0 to 255', 0, 255);

const shows = shortOrLong(
  text('the output that shows the flaw, such as `VULNERABLE`'),
  mapping('{ exit: 1 }', {
    sanitizer: text('a type of report, such as `heap-buffer-overflow`')
      .optional()
      .describe('A sanitizer reports this type of error.'),
    crash: text('a type of panic or exception, such as `index-out-of-range`')
      .optional()
      .describe('The command dies of a panic or an exception of this type.'),
    test: text('the name of a test').optional().describe('The test of this name fails.'),
    signal: word(
      [...SIGNALS.map((name) => `SIG${name}`), ...SIGNALS],
      'the name of a signal, such as `SIGSEGV`',
    )
      .optional()
      .describe('The command dies of this signal.'),
    exit: exitStatus.optional().describe('The command exits with this status.'),
    timeout: flag(z.literal(true, { error: "`true`, with the time in the check's own `timeout`" }))
      .optional()
      .describe('The command runs out of time.'),
  }).meta({ minProperties: 1, maxProperties: 1 }),
  'text such as `VULNERABLE`, or a mapping such as `{ exit: 1 }`',
);

const running = {
  run: command('sh test.sh').describe('The command, run with `sh -c` in the sandbox.'),
  format: word(FORMAT_NAMES)
    .optional()
    .describe('How the command reports its tests. The default is exit-code.'),
  report: text('a relative path that stays inside the tree, such as `reports/*.xml`')
    .optional()
    .describe(
      "A glob for the JUnit files, or an analyzer's SARIF files, that the command writes, relative to `workdir`.",
    ),
  reached: text('a piece of output, such as `CHECKED`')
    .optional()
    .describe('Output that proves that the code under test answered.'),
  timeout: duration().optional().describe('Replaces `limits.timeout` for this command.'),
};

export const suiteSchema = shortOrLong(
  command('npm test'),
  mapping('{ run: npm test, format: tap }', running),
  'a command, or a mapping such as `{ run: npm test, format: tap }`',
);

export const checkSchema = mapping('{ name: reported, kind: reproducer, run: ./poc, shows: VULNERABLE }', {
  name: text('a name on one line, such as `reported`', /^(?=.*\S).*$/).describe('Unique among the checks.'),
  kind: word([...FLAW_KINDS, ...OTHER_KINDS]).describe('What the check is evidence of.'),
  ...running,
  shows: shows.optional().describe('How the flaw shows: literal output, or a mapping with one key.'),
  safeExits: oneOrMore(exitStatus, 'one or more exit statuses, such as `[0, 1]`', 1)
    .optional()
    .describe(
      'The exit statuses of a safe run. The default is 0, or 0 to 125 for a sanitizer or crash check.',
    ),
  hidden: flag(z.boolean({ error: '`true` or `false`' }))
    .optional()
    .describe('Whether the check can read `$CASE_DIR/hidden`.'),
}).meta({
  // For editors. `ruleProblems` holds the same rule, with a better message.
  anyOf: [
    { properties: { kind: { enum: FLAW_KINDS }, shows: true }, required: ['shows'] },
    { properties: { kind: { enum: OTHER_KINDS }, shows: false } },
  ],
});

export type WrittenCheck = z.output<typeof checkSchema>;
export type WrittenSuite = Exclude<z.output<typeof suiteSchema>, string>;
