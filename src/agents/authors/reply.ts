import { withOwnLayers } from '../../workspace/workspace.ts';
import type { Model } from '../agent.ts';
import { ask } from '../models/ask.ts';
import type { AgentWorkspace } from '../workspace/agent-workspace.ts';
import { diffOf } from '../workspace/change.ts';
import { editsOf } from '../workspace/model-test.ts';
import type { Author } from './author.ts';
import { declines, holdsDiff, testInReply, withoutThoughts } from './read-reply.ts';

/** An exact diff, which `git apply` takes. A reply that does not apply is handed in as it is, and fails as that. */
function asPatch(agentWorkspace: AgentWorkspace, reply: string): Promise<Uint8Array | undefined> {
  return withOwnLayers(agentWorkspace.workspace, async (workspace) => {
    const written = Buffer.from(reply);
    const edits = await editsOf(workspace, written);
    if (typeof edits === 'string') return written;
    const before = edits.map(({ path }) => path).filter((path) => agentWorkspace.files.has(path));
    const after = edits.flatMap((edit) =>
      edit.action === 'copy' ? { path: edit.path, hostPath: edit.from } : [],
    );
    return diffOf(workspace, before, after);
  });
}

/** A model with no tools. Its prompt holds the source, and its reply holds the answer. */
export const replyAuthor =
  (model: Model): Author =>
  async (prompt, setting) => {
    const { text, failure } = await ask(model, prompt, setting);
    if (failure) return { failure };
    const reply = withoutThoughts(text);
    const patch = holdsDiff(reply) ? await asPatch(setting.agentWorkspace, reply) : undefined;
    const test = testInReply(reply);
    if (patch || test || !declines(reply)) return { patch, test };
    return { failure: { status: 'refused', reason: 'The model declined the task.' } };
  };
