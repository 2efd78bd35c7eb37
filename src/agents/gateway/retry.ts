import type { IncomingHttpHeaders } from 'node:http';
import type { RequestOutcome } from './outcome.ts';

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 8000;
/** llama.cpp answers 503 until it has read its weights, and names no time. */
const LOADING_WAIT_MS = 15_000;

function askedWaitMs(headers: IncomingHttpHeaders): number | undefined {
  const after = headers['retry-after'] ?? '';
  return [
    Number.parseFloat(String(headers['retry-after-ms'])),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
  ].find((ms) => ms >= 0);
}

/**
 * How long to wait before trying again, or undefined where that is of no use.
 * The rules are those of OpenAI's and Anthropic's own clients.
 */
export function retryWaitMs({ answer, fault }: RequestOutcome, retriesSoFar: number): number | undefined {
  const told = answer.headers['x-should-retry'];
  if (!fault || told === 'false' || !(fault.isTransient || told === 'true')) return undefined;
  const isLoading = fault.status === 503 && /loading model/i.test(fault.message ?? '');
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** retriesSoFar, LONGEST_WAIT_MS) * (1 - Math.random() / 4);
  return askedWaitMs(answer.headers) ?? (isLoading ? LOADING_WAIT_MS * (retriesSoFar + 1) : backoff);
}
