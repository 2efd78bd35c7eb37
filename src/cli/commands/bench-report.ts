import { inertJson } from '../../report/inert.ts';
import { openResults } from '../../store/bench/results.ts';
import { EXIT } from '../exit-status.ts';

export async function run(path: string, _flags: { json?: boolean }): Promise<number> {
  const { attempts } = await openResults(path);
  process.stdout.write(`${inertJson({ attempts: attempts.length })}\n`);
  return EXIT.clean;
}
