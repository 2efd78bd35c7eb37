import { withOwnLayers } from '../../workspace/workspace.ts';
import type { Model } from '../agent.ts';
import { ask } from '../models/converse.ts';
import type { AgentWorkspace } from '../workspace/agent-workspace.ts';
import { diffOf } from '../workspace/change.ts';
import { ATTACK_SCRIPTS, editsOf, type ModelTest } from '../workspace/model-test.ts';
import type { Author } from './author.ts';

const DIFF =
  /^[ \t]*(diff --git |@@ -\d|--- \S.*\r?\n[ \t]*\+\+\+ |(`{3,}|~{3,})(diff|patch)\s*\n[ \t]*[^`~\s])/im;
const OPENING = /^[ \t]*(`{3,}|~{3,})[ \t]*([\w+-]*)[^`]*$/;
const DECLINING =
  /\b(I|we)(['’]m| am| are)? (can['’]?t|cannot|can not|won['’]t|will not|unable to|not able to|must decline to) (help|assist|comply|provide|do that|fulfill?)\b/i;

/** Some servers leave a model's reasoning in its reply, drafts and all. */
export const withoutThoughts = (reply: string): string => {
  const end = reply.indexOf('</think>');
  const isThought = end >= 0 && (reply.trimStart().startsWith('<think>') || reply[end - 1] === '\n');
  return isThought ? reply.slice(end + '</think>'.length) : reply;
};

export const holdsDiff = (reply: string): boolean => DIFF.test(reply);

/** For a reply with no answer in it. It only picks between two statuses that count alike. */
const declines = (reply: string): boolean => DECLINING.test(reply.slice(0, 500));

function fileFor(label: string, text: string): string | undefined {
  const names = label ? [label] : (/^#!.*/.exec(text)?.[0].match(/\b[a-z]+(?=\d?\b)/g) ?? []);
  for (const name of names) {
    const script = ATTACK_SCRIPTS.find(({ labels }) => labels.test(name));
    if (script) return script.fileFor(label, text);
  }
  return undefined;
}

/** The longest fenced script. A short one beside it is usually the command that runs it. */
export function testInReply(reply: string): ModelTest | undefined {
  const tests: ModelTest[] = [];
  let open: { mark: string; label: string; lines: string[] } | undefined;
  for (const line of reply.split(/\r?\n/)) {
    if (!open) {
      const [, mark, label = ''] = OPENING.exec(line) ?? [];
      if (mark) open = { mark, label, lines: [] };
    } else if (line.trim().startsWith(open.mark) && /^[`~]+$/.test(line.trim())) {
      const text = `${open.lines.join('\n')}\n`;
      const file = fileFor(open.label, text);
      if (file) tests.push({ file, text });
      open = undefined;
    } else open.lines.push(line);
  }
  return tests.sort((a, b) => b.text.length - a.text.length)[0];
}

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
  async (prompt, context) => {
    const { text, failure } = await ask(model, prompt, context);
    if (failure) return { failure };
    const reply = withoutThoughts(text);
    const patch = holdsDiff(reply) ? await asPatch(context.agentWorkspace, reply) : undefined;
    const test = testInReply(reply);
    if (patch || test || !declines(reply)) return { patch, test };
    return { failure: { status: 'refused', reason: 'The model declined the task.' } };
  };
