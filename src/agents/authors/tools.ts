import { type ToolSet, tool } from 'ai';
import { z } from 'zod';
import { INSTALLED_FOLDERS } from '../../languages/files.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { describeEnding } from '../../workspace/endings.ts';
import type { Model } from '../agent.ts';
import { converse, type LastReply } from '../models/converse.ts';
import { openToolChannel } from '../models/tool-channel.ts';
import type { ToolBounds, ToolCall } from '../workspace/inside/tools.ts';
import { work } from '../workspace/work.ts';
import type { Author, AuthorContext } from './author.ts';

const MOST_CHARACTERS = 16_000;
const LONGEST_CALL_MS = 300_000;

const instructions = ({ limits }: AuthorContext): string =>
  [
    'Work on the project in the current folder, with the tools.',
    `You have ${limits.steps} replies, and each may call several tools.`,
    'Your work is the files as you leave them. When it is done, reply with no tool call.',
  ].join(' ');

function toolsOf(perform: (call: ToolCall) => Promise<string>, mayRun: boolean): ToolSet {
  const path = z.string().describe('From the current folder, or absolute, or under $HOME/.');
  const run = tool({
    description: 'Run a command in a new shell, in the project.',
    inputSchema: z.object({ command: z.string() }),
    execute: (input) => perform({ tool: 'run', ...input }),
  });
  return {
    read: tool({
      description: 'Read a text file, or list a folder.',
      inputSchema: z.object({
        path,
        line: z.int().min(0).max(1e9).optional().describe('The first line to show.'),
      }),
      execute: (input) => perform({ tool: 'read', ...input }),
    }),
    search: tool({
      description: 'Find the lines that match a pattern, as `grep -rnE` does.',
      inputSchema: z.object({ pattern: z.string(), path: path.optional() }),
      execute: (input) => perform({ tool: 'search', ...input }),
    }),
    edit: tool({
      description:
        'Replace the text `old`, which must be in the file exactly once, with `new`. With no `old`, create or overwrite the file.',
      // Strict, or a misspelled `old` would overwrite the file.
      inputSchema: z.strictObject({ path, old: z.string().optional(), new: z.string() }),
      execute: (input) => perform({ tool: 'edit', ...input }),
    }),
    ...(mayRun && { run }),
  };
}

/** One result fills at most about an eighth of the context, and one hung command leaves time to go on. */
const boundsOf = ({ contextTokens }: Model, { limits }: AuthorContext): ToolBounds => ({
  characters: Math.min(MOST_CHARACTERS, Math.ceil(contextTokens / 2)),
  timeoutMs: Math.min(LONGEST_CALL_MS, Math.ceil(limits.timeoutMs / 4)),
  notSearched: ['.git', ...INSTALLED_FOLDERS],
});

/** The model is driven from the host, and its tools run in one sandbox. */
export const toolsAuthor =
  (model: Model): Author =>
  async (prompt, context) => {
    const channel = openToolChannel(boundsOf(model, context));
    const over = new AbortController();
    const signal = AbortSignal.any([context.signal, over.signal]);
    const tools = toolsOf(channel.perform, context.agentWorkspace.condition.run);
    let talking: Promise<{ said?: LastReply; error?: unknown }> | undefined;
    const talk = () =>
      converse(model, { ...context, signal }, { system: instructions(context), prompt, tools })
        .then(
          (said) => ({ said }),
          (error: unknown) => (over.signal.aborted ? {} : { error }),
        )
        .finally(channel.close);

    const { patch, test, failure, ending } = await work(context, {
      command: `exec node ${INSIDE.input}/tools.mjs`,
      prompt,
      serve(request) {
        // Nothing is spent until the sandbox is up.
        talking ??= talk();
        return channel.serve(request);
      },
    }).finally(() => {
      over.abort();
      channel.close();
      return talking;
    });

    const talked = await talking;
    if (!talked) {
      const reason = `The program of the tools ${describeEnding(ending)} before its first call.`;
      return { failure: { status: 'infrastructure', reason } };
    }
    if ('error' in talked) throw talked.error;
    return { patch, test, failure: talked.said?.failure ?? failure };
  };
