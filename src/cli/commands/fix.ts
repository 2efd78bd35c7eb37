import { existsSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { compact } from 'es-toolkit/array';
import { omitBy } from 'es-toolkit/object';
import { isUndefined } from 'es-toolkit/predicate';
import { type FixResult, fix } from '../../bench/run/fix.ts';
import { readFixPlan } from '../../bench/run/read-plan.ts';
import { shellWord } from '../../languages/common/shell.ts';
import { withSourceUnpacked } from '../../patch/unpack.ts';
import { inert, inertJson, inertLines } from '../../report/inert.ts';
import { hang, type Screen, screenFor } from '../../report/paint.ts';
import { renderVerdict } from '../../report/terminal.ts';
import type { Usage } from '../../store/bench/attempt.ts';
import { runFolder } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import { repositoryRoot } from '../../workspace/sources/run-git.ts';
import { EXIT, exitStatus } from '../exit-status.ts';
import type { FlagsOf } from '../options.ts';
import { complain, print, remark, shortPath } from '../output.ts';
import type { Context } from '../perform.ts';
import type * as usage from '../usage/agents.ts';

const MOST_PATCH_LINES = 120;

type FixFlags = FlagsOf<typeof usage.fix>;

const given = (fields: Record<string, unknown>): Record<string, unknown> => omitBy(fields, isUndefined);

function agentOf(flags: FixFlags): string | Record<string, unknown> {
  const { agent, model: id, baseUrl, api, keyEnv, tools, preset, command, strategy, tries } = flags;
  const model = given({ id, baseUrl, api, keyEnv });
  const hasModel = Object.keys(model).length > 0;
  const keys = given({ model: hasModel ? model : undefined, tools, preset, command, strategy, tries });
  if (agent !== undefined && Object.keys(keys).length > 0)
    throw new InputError('With --agent, say all of the agent in its file, and none of it in flags.');
  if (agent !== undefined) return agent;
  if (!id && (preset || tools))
    throw new InputError(
      `--${preset ? 'preset' : 'tools'} needs --model, with --base-url or --api anthropic.`,
    );
  if (!id && (!command || hasModel))
    throw new InputError('Say who writes the patch: --model with --base-url, or --command, or --agent.');
  if (id && !baseUrl && api?.toLowerCase() !== 'anthropic')
    throw new InputError('--model needs --base-url, such as http://127.0.0.1:8080/v1, or --api anthropic.');
  return keys;
}

function describeUsage({ inputTokens, outputTokens, costUsd, durationMs }: Usage = {}): string {
  return compact([
    durationMs !== undefined && `${(durationMs / 1000).toFixed(1)}s`,
    inputTokens !== undefined && `${inputTokens} tokens in, ${outputTokens} out`,
    costUsd !== undefined && `$${costUsd.toFixed(4)}`,
  ]).join(', ');
}

/** `patch` knows no binary file, and `git apply` in a repository's subfolder skips every file in silence. */
async function howToApply(checkout: string | undefined, file: string): Promise<string> {
  if (!checkout) return 'Read it, then apply it to a copy of the source with `git apply`.';
  const source = realpathSync(checkout);
  const root = (await repositoryRoot(source)) ?? source;
  const [from, under] = [shortPath(root), relative(root, source)];
  const words = [
    ...(from ? ['-C', from] : []),
    'apply',
    ...(under ? ['--directory', under] : []),
    from ? resolve(file) : file,
  ];
  return inert(`Read it, then apply it: git ${words.map(shellWord).join(' ')}`);
}

async function renderFix(
  { attempt, folder, store, checkout, patch, patchFile, verdict }: FixResult,
  out: string | undefined,
  screen: Screen,
): Promise<string> {
  const { agent, status, reason, leads = [], usage } = attempt;
  const spent = describeUsage(usage);
  const kept = folder ? [inert(`Prompt and trace: ${shortPath(folder)}${spent && ` (${spent})`}`)] : [];
  const say = (text: string): string[] => inertLines(text).flatMap((line) => hang('  ', line, screen));
  if (!patch || !verdict)
    return [
      screen.paint('yellow', inert(`NO PATCH from ${agent} (${status})`)),
      ...say(reason ?? ''),
      ...kept,
    ].join('\n');

  const lines = inertLines(withSourceUnpacked(new TextDecoder().decode(patch)).trimEnd());
  const file = out ?? (patchFile && shortPath(patchFile));
  const more = file ? lines.length - MOST_PATCH_LINES : 0;
  return [
    ...(more > 0 ? [...lines.slice(0, MOST_PATCH_LINES), `[${more} more lines]`] : lines),
    '',
    renderVerdict(verdict, shortPath(runFolder(store, verdict.run)), screen).trimEnd(),
    ...leads.flatMap((lead) => [
      '',
      'Lead',
      ...say(folder ? `${lead.summary} It is ${shortPath(join(folder, lead.file ?? ''))}` : lead.summary),
    ]),
    ...(reason && reason !== verdict.notStored ? ['', ...say(reason)] : []),
    ...kept,
    file ? inert(`Patch: ${shellWord(file)}`) : 'The patch was not stored. All of it is above.',
    ...(file && verdict.outcome === 'clean' ? [await howToApply(checkout, file)] : []),
  ].join('\n');
}

/** Gives the file, or says why not: the patch and its verdict must still be printed. */
async function writePatch(out: string, patch: Uint8Array): Promise<string | undefined> {
  try {
    await writeFile(out, patch, { flag: 'wx' });
    return out;
  } catch (error) {
    remark(`Cannot write ${out} (${(error as NodeJS.ErrnoException).code}).`);
    return undefined;
  }
}

export async function run(file: string, flags: FixFlags, { signal, progress }: Context): Promise<number> {
  const { out, json, trustSetup = false, seed = 1, budget, inputs } = flags;
  const plan = await readFixPlan(agentOf(flags));
  if (out !== undefined && (existsSync(out) || !existsSync(dirname(out))))
    throw new InputError(`--out must name a new file in a folder that exists, and ${out} does not.`);
  const grading = { trustSetup, seed, budgetMs: budget, inputs, retries: 0 };
  let kept: string | undefined;
  const onPatch = (path: string): void => {
    kept = path;
  };
  const done = await fix({ case: file, plan, grading, onEvent: progress.onEvent, onPatch, signal }).catch(
    (error: unknown) => {
      progress.clear();
      if (kept) remark(`The agent's edit, not verified: ${shellWord(shortPath(kept))}`);
      throw error;
    },
  );
  progress.clear();
  const { attempt, folder = null, patch, patchFile, verdict = null } = done;
  const written = out !== undefined && patch ? await writePatch(out, patch) : undefined;
  const result = { schema: 1, attempt, folder, patch: patchFile ?? written ?? null, verdict };
  // JSON has only a path for it.
  if (json && patch && !result.patch)
    complain(`The patch was not stored:\n${new TextDecoder().decode(patch)}`);
  print(json ? inertJson(result) : ['', await renderFix(done, written, screenFor(process.stdout))]);
  if (verdict && patch && out !== undefined && !written) return exitStatus([verdict]) || EXIT.badInput;
  if (verdict) return exitStatus([verdict]);
  return attempt.status === 'broken-case' ? EXIT.badInput : EXIT.inconclusive;
}
