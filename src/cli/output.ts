import { relative } from 'node:path';
import { inert, inertJson, inertLines } from '../report/inert.ts';
import { type Screen, screenFor } from '../report/paint.ts';

export const print = (lines: string | string[]): void =>
  void process.stdout.write(`${[lines].flat().join('\n')}\n`);

/** One line on standard error. It may hold anyone's text. */
export const remark = (text: string): void => void process.stderr.write(`${inert(text)}\n`);

/** The same for several lines. */
export const complain = (text: string): void => void process.stderr.write(`${inertLines(text).join('\n')}\n`);

export function printResult(
  json: boolean | undefined,
  result: object,
  render: (screen: Screen) => string | string[],
): void {
  print(json ? inertJson(result) : render(screenFor(process.stdout)));
}

/** A path as it is best shown: relative if it lies under the current folder. */
export function shortPath(path: string): string {
  const route = relative(process.cwd(), path);
  return route.startsWith('..') ? path : route;
}
