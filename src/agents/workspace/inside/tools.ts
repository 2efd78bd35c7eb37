// Runs in the sandbox. It posts each tool's result, and gets the next call as the answer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { type IncomingMessage, request } from 'node:http';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export type ToolCall =
  | { tool: 'read'; path: string; line?: number }
  | { tool: 'search'; pattern: string; path?: string }
  | { tool: 'edit'; path: string; old?: string; new: string }
  | { tool: 'run'; command: string };

export interface ToolBounds {
  characters: number;
  timeoutMs: number;
  /** The names of folders that `search` leaves out. */
  notSearched: string[];
}

/** `null` ends the program. */
export type ToolOrder = { call: ToolCall; bounds: ToolBounds } | null;

const LARGEST_FILE_MIB = 16;
const LONGEST_MATCH = 300;
const LAST_OUTPUT_MS = 200;

const { GATEWAY_URL, ...env } = process.env;

const expand = (path: string): string => path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => env.HOME ?? '');

/** A pipe or a device would never end. */
async function load(path: string): Promise<Buffer> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(`${path} is not a plain file.`);
  if (stats.size > LARGEST_FILE_MIB * 2 ** 20) throw new Error(`${path} is over ${LARGEST_FILE_MIB} MiB.`);
  return readFile(path);
}

async function linesOf(path: string): Promise<string[]> {
  if ((await stat(path)).isDirectory()) {
    const entries = await readdir(path, { withFileTypes: true });
    return entries.map((entry) => entry.name + (entry.isDirectory() ? '/' : '')).sort();
  }
  const bytes = await load(path);
  if (bytes.includes(0)) throw new Error(`${path} is not text.`);
  return bytes.length > 0
    ? bytes
        .toString()
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
    : [];
}

async function read(path: string, first: number, { characters }: ToolBounds): Promise<string> {
  const lines = await linesOf(path);
  if (first > lines.length) return `[It has ${lines.length} lines.]`;
  let shown = '';
  for (const [index, line] of lines.slice(first - 1).entries()) {
    if (shown && shown.length + line.length > characters)
      return `${shown}[Read on from line ${first + index}, of ${lines.length}.]`;
    shown += line.length > characters ? `${line.slice(0, characters)}[The line goes on.]\n` : `${line}\n`;
  }
  return shown;
}

async function edit(path: string, old: string, fresh: string): Promise<string> {
  if (!old) {
    if ((await stat(path).catch(() => undefined))?.isFile() === false)
      throw new Error(`${path} is not a plain file.`);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, fresh);
    return `Wrote ${path}.`;
  }
  // As bytes, so that the rest of a file in another encoding stays as it is.
  const bytes = await load(path);
  const withCrlf = (text: string): string => text.replace(/\r?\n/g, '\r\n');
  const isCrlf = bytes.includes('\r\n') && bytes.includes(withCrlf(old));
  const [from, to] = isCrlf ? [withCrlf(old), withCrlf(fresh)] : [old, fresh];
  const at = bytes.indexOf(from);
  if (at === -1) throw new Error('The file does not have the text in `old`. Copy it exactly.');
  if (bytes.includes(from, at + 1))
    throw new Error('The file has the text in `old` more than once. Give more.');
  const rest = bytes.subarray(at + Buffer.byteLength(from));
  await writeFile(path, Buffer.concat([bytes.subarray(0, at), Buffer.from(to), rest]));
  return `Edited ${path}.`;
}

/** Keeps the start and the end of what a program prints. */
async function execute(program: string, words: string[], { characters, timeoutMs }: ToolBounds) {
  const child = spawn(program, words, { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
  const half = Math.floor(characters / 2);
  let [head, tail, total, isLate] = ['', '', 0, false];
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      const room = half - head.length;
      head += chunk.slice(0, room);
      tail = (tail + chunk.slice(room)).slice(-half);
      total += chunk.length;
    });
  const closed = new Promise((resolve) => child.on('close', resolve));
  const timer = setTimeout(() => {
    isLate = true;
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  }, timeoutMs);
  const [status, signal] = await once(child, 'exit').finally(() => clearTimeout(timer));
  // What it left in the background may hold the pipes open.
  await Promise.race([closed, sleep(LAST_OUTPUT_MS)]);
  const left = total - head.length - tail.length;
  return {
    status,
    output: `${head}${left > 0 ? `\n[${left} characters are left out.]\n` : ''}${tail}`,
    ending: isLate ? `[Stopped after ${timeoutMs / 1000} s.]` : `[Exit status: ${status ?? signal}]`,
  };
}

async function search(pattern: string, path: string, bounds: ToolBounds): Promise<string> {
  const skipped = bounds.notSearched.map((name) => `--exclude-dir=${name}`);
  const words = ['-rnHIE', '--devices=skip', ...skipped, '-e', pattern, '--', path];
  const { status, output, ending } = await execute('grep', words, bounds);
  if (status === 1) return 'No match.';
  const lines = output.split('\n').map((line) => line.replace(/^\.\//, '').slice(0, LONGEST_MATCH));
  return lines.join('\n') + (status === 0 ? '' : ending);
}

async function perform(call: ToolCall, bounds: ToolBounds): Promise<string> {
  switch (call.tool) {
    case 'read':
      return read(expand(call.path || '.'), call.line || 1, bounds);
    case 'search':
      return search(call.pattern, expand(call.path || '.'), bounds);
    case 'edit':
      return edit(expand(call.path), call.old ?? '', call.new);
    case 'run': {
      const { output, ending } = await execute('/bin/sh', ['-c', call.command], bounds);
      return output + ending;
    }
  }
}

/** Not `fetch`, which would give up while a slow model thinks. */
async function next(result: string): Promise<ToolOrder> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(`${GATEWAY_URL}/next`, { method: 'POST', agent: false }, resolve).on('error', reject).end(result);
  });
  return (await json(response)) as ToolOrder;
}

for (let order = await next(''); order; )
  order = await next(
    await perform(order.call, order.bounds).catch((error: Error) => `Error: ${error.message}`),
  );
process.exit();
