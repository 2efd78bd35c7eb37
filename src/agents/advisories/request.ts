import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { parse } from '../gateway/json.ts';
import { readUpTo } from '../gateway/post.ts';

const TRIES = 3;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;
const TIMEOUT_MS = 60_000;
const MOST_MIB = 32;

/** The message follows the service's name. It gets published, so it quotes nothing that the service sent. */
export class ServiceFailed extends Error {}

export interface AdvisoryResponse {
  status: number;
  /** Undefined if it is not JSON. */
  body: unknown;
}

interface AdvisoryRequest {
  base: string;
  path: string;
  /** With a body, the call is a POST. */
  body?: object;
  key?: string;
  signal?: AbortSignal;
}

async function tryOnce({ base, path, body, key, signal }: AdvisoryRequest) {
  // Not `AbortSignal.timeout`, which Node 20 may collect from inside `AbortSignal.any`.
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(`${base.replace(/\/+$/, '')}${path}`, {
      method: body ? 'POST' : 'GET',
      headers: {
        ...(body && { 'content-type': 'application/json' }),
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: body && JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.any(signal ? [signal, late.signal] : [late.signal]),
    });
    const seconds = /^\d+$/.exec(response.headers.get('retry-after') ?? '')?.[0];
    const waitMs = seconds === undefined ? undefined : Number(seconds) * 1000;
    const json = await readUpTo(response.body ?? [], MOST_MIB * 2 ** 20);
    if (json === undefined) throw new ServiceFailed(`sent more than ${MOST_MIB} MiB`);
    return { status: response.status, body: parse(json), waitMs };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof ServiceFailed) throw error;
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

const isTransient = (status: number): boolean => status === 408 || status === 429 || status >= 500;

/** Tries again after a transient failure. */
export async function request(call: AdvisoryRequest): Promise<AdvisoryResponse> {
  for (let tried = 1; ; tried++) {
    const reply = await tryOnce(call);
    const waitMs = reply?.waitMs ?? FIRST_WAIT_MS * 2 ** (tried - 1);
    const isLast = tried === TRIES || waitMs > LONGEST_WAIT_MS;
    if (reply && (isLast || !isTransient(reply.status))) return reply;
    if (isLast) throw new ServiceFailed(`gave no answer in ${TRIES} tries`);
    await sleep(waitMs, undefined, { signal: call.signal });
  }
}

/** The body of a reply that succeeded. */
export function bodyOf<Shape>({ status, body }: AdvisoryResponse, schema: z.ZodType<Shape>): Shape {
  if (status !== 200) {
    const remark = status >= 300 && status < 400 ? ', a redirect, which is not followed' : '';
    throw new ServiceFailed(`answered with HTTP status ${status}${remark}`);
  }
  const parsed = schema.safeParse(body);
  if (!parsed.success) throw new ServiceFailed('sent a reply that does not follow its API');
  return parsed.data;
}
