#!/usr/bin/env node
// Joins each command's usage to the code that runs it. That code is loaded when it is called.
import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { inertLines } from '../report/inert.ts';
import { VERSION } from '../verify/version.ts';
import { EXIT } from './exit-status.ts';
import { refuseRepeats } from './options.ts';
import { lazily } from './perform.ts';
import * as agents from './usage/agents.ts';
import * as authoring from './usage/authoring.ts';
import * as bench from './usage/bench.ts';
import * as record from './usage/record.ts';
import * as verifying from './usage/verifying.ts';

const sign = record.sign.action(lazily(() => import('./commands/attest.ts'), 'sign'));
const attestCommands = new Command('attest')
  .description("sign a run's verdict, or check a signed one")
  .addCommand(sign, { isDefault: true })
  .addCommand(record.verifySigned.action(lazily(() => import('./commands/attest.ts'), 'verify')))
  .addCommand(record.keygen.action(lazily(() => import('./commands/attest.ts'), 'keygen')));

const benchCommands = new Command('bench')
  .description('grade many patches, and report on them')
  .addCommand(bench.grade.action(lazily(() => import('./commands/bench-grade.ts'))))
  .addCommand(agents.run.action(lazily(() => import('./commands/bench-run.ts'))))
  .addCommand(bench.report.action(lazily(() => import('./commands/bench-report.ts'))))
  .addCommand(bench.compare.action(lazily(() => import('./commands/bench-compare.ts'))));

const program = new Command('patchassay')
  .description('Tells whether a security patch really works, by running it in a sandbox.')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(`${inertLines(text).join('\n')}\n`) })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.badInput))
  .addCommand(verifying.verify.action(lazily(() => import('./commands/verify.ts'))))
  .addCommand(verifying.validate.action(lazily(() => import('./commands/validate.ts'))))
  .addCommand(verifying.replay.action(lazily(() => import('./commands/replay.ts'))))
  .addCommand(verifying.doctor.action(lazily(() => import('./commands/doctor.ts'))))
  .addCommand(verifying.cache.action(lazily(() => import('./commands/cache.ts'))))
  .addCommand(verifying.mcp.action(lazily(() => import('./commands/mcp.ts'))))
  .addCommand(record.review.action(lazily(() => import('./commands/review.ts'), 'review')))
  .addCommand(record.decide.action(lazily(() => import('./commands/decide.ts'), 'runDecide')))
  .addCommand(record.intend.action(lazily(() => import('./commands/decide.ts'), 'runIntend')))
  .addCommand(record.funnel.action(lazily(() => import('./commands/record.ts'), 'funnel')))
  .addCommand(record.runs.action(lazily(() => import('./commands/record.ts'), 'runs')))
  .addCommand(record.search.action(lazily(() => import('./commands/record.ts'), 'search')))
  .addCommand(record.show.action(lazily(() => import('./commands/review.ts'), 'show')))
  .addCommand(record.prune.action(lazily(() => import('./commands/record.ts'), 'runPrune')))
  .addCommand(attestCommands)
  .addCommand(authoring.init.action(lazily(() => import('./commands/init.ts'))))
  .addCommand(authoring.importCases.action(lazily(() => import('./commands/import.ts'))))
  .addCommand(authoring.disguise.action(lazily(() => import('./commands/disguise.ts'))))
  .addCommand(agents.fix.action(lazily(() => import('./commands/fix.ts'))))
  .addCommand(benchCommands)
  .addCommand(bench.worker.action(lazily(() => import('./commands/worker.ts'))));

/** A command that was made apart has neither the program's handling of errors nor its exit status. */
function handDownSettings(parent: CommandUnknownOpts): void {
  for (const command of parent.commands) handDownSettings(command.copyInheritedSettings(parent));
}

handDownSettings(program);
refuseRepeats(program);

await program.parseAsync();
