import { statSync } from 'node:fs';
import { runProgram } from './folders.ts';

/** Short, since a version manager can be switched to another toolchain with no change that we could see. */
const REMEMBERED_MS = 60_000;

const answers = new Map<string, Promise<string>>();

/** What a host program prints of itself, or nothing if it fails. A process that verifies many cases seldom asks again. */
export async function askProgram(program: string, args: string[]): Promise<string> {
  const question = JSON.stringify([program, args, statSync(program).ctimeMs, process.env]);
  // From `/`, so that no file of the project under test picks what runs on the host.
  const asking =
    answers.get(question) ??
    runProgram(program, args, { cwd: '/', timeout: 20_000 }).then(
      ({ stdout }) => {
        setTimeout(() => answers.delete(question), REMEMBERED_MS).unref();
        return stdout;
      },
      () => {
        answers.delete(question);
        return '';
      },
    );
  answers.set(question, asking);
  return asking;
}
