import { statSync } from 'node:fs';
import { runProgram } from './folders.ts';

/** Short, since a version manager can be switched to another toolchain with no change that we could see. */
const REMEMBERED_MS = 60_000;

const answers = new Map<string, string>();

/** What a host program prints of itself, or nothing if it fails. A process that verifies many cases seldom asks again. */
export async function askProgram(program: string, args: string[]): Promise<string> {
  const question = JSON.stringify([program, args, statSync(program).ctimeMs, process.env]);
  const known = answers.get(question);
  if (known !== undefined) return known;
  // From `/`, so that no file of the project under test picks what runs on the host.
  const answer = await runProgram(program, args, { cwd: '/', timeout: 20_000 }).catch(() => undefined);
  if (!answer) return '';
  answers.set(question, answer.stdout);
  setTimeout(() => answers.delete(question), REMEMBERED_MS).unref();
  return answer.stdout;
}
