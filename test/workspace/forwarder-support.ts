import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { loadCase } from '../../src/search/load-case.ts';
import { withScratch } from '../../src/workspace/cache.ts';
import { runSetup } from '../../src/workspace/network/run-setup.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { type Files, makeCase, newFolder, write } from '../support/cases.ts';

/** `node ask.cjs 'METHOD URL [HEADER VALUE]'...` sends each request to the sandbox's proxy, and prints the answer. */
export const ASK = `
const { once } = require('node:events');
(async () => {
  for (const line of process.argv.slice(2)) {
    const [method, path, ...header] = line.split(' ');
    const headers = Object.fromEntries(header.length ? [header] : []);
    const sent = require('node:http').request(process.env.http_proxy, { method, path, headers, agent: false }).end();
    const [answer] = await once(sent, 'response');
    const body = await require('node:stream/consumers').text(answer);
    console.log(answer.statusCode, answer.headers.location ?? '', answer.headers['set-cookie'] ?? '', body);
  }
})();`;

export const asking = (...lines: string[]) => `node ask.cjs ${lines.map((line) => `'${line}'`).join(' ')}`;

export async function listening(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A server that notes each request as `METHOD PATH AUTHORIZATION`. */
export async function recorder(answer: RequestListener = (_, response) => response.end('PAGE')) {
  const seen: string[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url} ${request.headers.authorization ?? 'none'}`);
    headers.push(request.headers);
    answer(request, response);
  });
  return { seen, headers, host: await listening(server) };
}

/** Makes these the user's only files and network variables, until the test ends. */
export function asUser(files: Files, variables: Record<string, string> = {}) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env))
    if (/^(pip_|uv_|npm_config_|corepack_|cargo_|go[a-z]+$)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  const home = write(newFolder(), files);
  for (const [name, value] of Object.entries({ HOME: home, ...variables })) vi.stubEnv(name, value);
  return home;
}

/** Runs a command as `setup`, and returns what it printed. */
export async function inSetup(setup: string, files: Files = {}, fields: object = {}) {
  const folder = makeCase({ setup, ...fields }, { 'project/ask.cjs': ASK, ...files });
  const subject = await loadCase(folder);
  return withScratch(async (folders) => {
    const origin = { kind: 'folder', path: join(folder, 'project') } as const;
    const workspace = await openWorkspace(subject, origin, newFolder(), folders);
    return (await runSetup(workspace, setup, workspace.sourceLayer)).transcript;
  });
}
