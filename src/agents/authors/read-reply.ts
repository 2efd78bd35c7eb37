import { ATTACK_SCRIPTS, type ModelTest } from '../workspace/model-test.ts';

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
export const declines = (reply: string): boolean => DECLINING.test(reply.slice(0, 500));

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
