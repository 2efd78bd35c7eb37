import { appendFileSync, readFileSync } from 'node:fs';
import { inert } from '../report/inert.ts';
import { InputError } from '../verdict/input-error.ts';

export interface PullRequest {
  number: number;
  base: { ref: string; sha: string };
  head: { sha: string };
}

export const input = (name: string): string =>
  process.env[`INPUT_${name.toUpperCase().replaceAll('-', '_')}`]?.trim() ?? '';

export function pullRequest(): PullRequest {
  const { GITHUB_EVENT_NAME: event, GITHUB_EVENT_PATH: file = '' } = process.env;
  // With `pull_request_target`, a fork's code would run beside your secrets, with only the sandbox between them.
  if (event !== 'pull_request')
    throw new InputError(`This action runs on \`pull_request\`, and not on \`${event}\`.`);
  return JSON.parse(readFileSync(file, 'utf8')).pull_request;
}

/** Each value is of our own making, and on one line. */
export function setOutputs(values: Record<string, string>): void {
  const { GITHUB_OUTPUT: file } = process.env;
  if (file) for (const [name, value] of Object.entries(values)) appendFileSync(file, `${name}=${value}\n`);
}

/** A workflow command. The runner reads `%`, and in a property `:` and `,`, as its own. */
export function annotation(
  level: string,
  message: string,
  properties: Record<string, string | number | undefined> = {},
): string {
  const data = (text: string): string => inert(text).replaceAll('%', '%25');
  const written = Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${data(String(value)).replaceAll(':', '%3A').replaceAll(',', '%2C')}`,
  );
  return `::${level}${written.length > 0 ? ' ' : ''}${written.join(',')}::${data(message)}\n`;
}
