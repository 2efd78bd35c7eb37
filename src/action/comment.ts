import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from '../workspace/cache.ts';
import { annotation, input, pullRequest } from './github.ts';

const A_PAGE = 100;
const LONGEST_CALL_MS = 30_000;
const MAY_NOT_COMMENT =
  "The token may not comment, as for a fork, so the verdict is in the job's summary alone.";

interface Comment {
  id: number;
  body?: string;
  user: { login: string } | null;
}

async function call<T>(method: string, path: string, body?: object): Promise<T> {
  const response = await fetch(`${process.env.GITHUB_API_URL}${path}`, {
    method,
    headers: {
      accept: 'application/vnd.github+json',
      authorization: `Bearer ${input('token')}`,
      'content-type': 'application/json',
      'user-agent': 'patchassay',
      'x-github-api-version': '2022-11-28',
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(LONGEST_CALL_MS),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`, { cause: response.status });
  return (await response.json()) as T;
}

/** Anyone can write the marker, so the comment must be ours too. */
async function findOurs(path: string, marker: string): Promise<Comment | undefined> {
  // A workflow's own token may not ask who it is.
  const { login } = await call<{ login: string }>('GET', '/user').catch(() => ({ login: undefined }));
  const isOurs = ({ user, body }: Comment): boolean =>
    body?.startsWith(marker) === true &&
    (login ? user?.login === login : user?.login.endsWith('[bot]') === true);
  for (let page = 1; ; page++) {
    const comments = await call<Comment[]>('GET', `${path}?per_page=${A_PAGE}&page=${page}`);
    const ours = comments.find(isOurs);
    if (ours || comments.length < A_PAGE) return ours;
  }
}

async function post(): Promise<string> {
  const { number, head } = pullRequest();
  const { GITHUB_REPOSITORY: repository, GITHUB_SERVER_URL: server, GITHUB_RUN_ID: run } = process.env;
  const now = await call<{ head: { sha: string } }>('GET', `/repos/${repository}/pulls/${number}`);
  if (now.head.sha !== head.sha)
    return 'The pull request has a newer commit, so its comment is left to that run.';

  const marker = `<!-- patchassay ${sha256(input('name')).slice(0, 12)} -->`;
  const summary = await readFile(join(input('results'), 'summary.md'), 'utf8');
  const footer = `For commit ${head.sha}. The walkthrough is in [this run's artifacts](${server}/${repository}/actions/runs/${run}).`;
  const body = `${marker}\n${summary}\n${footer}\n`;
  const comments = `/repos/${repository}/issues/${number}/comments`;
  const ours = await findOurs(comments, marker);
  await (ours
    ? call('PATCH', `/repos/${repository}/issues/comments/${ours.id}`, { body })
    : call('POST', comments, { body }));
  return ours ? 'Updated the comment.' : 'Posted the comment.';
}

/** The check's color is the verdict's alone, so a comment that cannot be posted fails nothing. */
export async function keepComment(): Promise<number> {
  const said = await post().then(
    (text) => `${text}\n`,
    (error: Error) =>
      error.cause === 403
        ? annotation('notice', MAY_NOT_COMMENT)
        : annotation('warning', `The comment was not posted: ${error.message}.`),
  );
  process.stdout.write(said);
  return 0;
}
