import { createParser } from 'eventsource-parser';
import type { AttemptFailure } from '../authors/author.ts';
import { asText, fields, isDeeperThan, type JsonFields, list, parse, text } from './json.ts';
import type { HttpAnswer } from './post.ts';
import { endOf, type ModelProtocol, type ModelReply } from './protocols/protocol.ts';

const DEEPEST_REPLY = 200;
const LONGEST_MESSAGE = 2000;

const OVERFLOW =
  /context[ _](length|size|window|limit)|prompt is too long|maximum (model|prompt) length|input token count.{0,20} exceeds|input is too long|request_too_large/i;
const FILTERED =
  /content_filter|_policy\b|policy_violation|invalid_prompt|content filtering policy|requires moderation|input was flagged|violates usage guidelines|content exists risk|data_inspection_failed/i;
const OUT_OF_CREDIT = /insufficient_quota|spend_limit_reached|billing_error/;
/** llama.cpp and Ollama answer with a 500 when the model writes a tool call that they cannot parse. */
const GARBLED = /failed to parse (tool call|input at pos)|error parsing tool call|malformed_function_call/i;

/** An error inside a stream comes after a 200, so its kind stands for a status. */
const STATUS_OF_KIND: [RegExp, number][] = [
  [/overloaded|insufficient_system_resource/, 529],
  [/rate_limit/, 429],
  [/invalid_|_image/, 400],
];

export interface ServiceFault {
  failure: AttemptFailure;
  /** The HTTP status, or the one that an error inside a stream stands for. */
  status?: number;
  /** The service's own words. They may name an address or an account, so no reason quotes them. */
  message?: string;
  /** The same request may work later. */
  isTransient?: boolean;
  /** No request could have caused it. */
  isTheServices?: boolean;
}

export interface RequestOutcome {
  answer: HttpAnswer;
  reply: ModelReply;
  /** Absent where a reply came to its end, even a cut-off or a refusal. */
  fault?: ServiceFault;
}

/** Gemini wraps an error in a list. */
function readFields(json: string): JsonFields {
  const value = parse(json);
  return isDeeperThan(value, DEEPEST_REPLY)
    ? {}
    : fields(Array.isArray(value) ? value.find((item) => fields(item).error) : value);
}

function eventsIn(stream: string): JsonFields[] {
  const events: JsonFields[] = [];
  createParser({
    onEvent: ({ data }) => events.push(readFields(data)),
    // Older llama.cpp reports an error in a field of that name.
    onError: ({ field, value = '' }) => field === 'error' && events.push({ error: readFields(value) }),
  }).feed(`${stream}\n\n`);
  return events;
}

function errorIn(event: JsonFields): JsonFields | undefined {
  const error = event.error ?? fields(event.response).error ?? list(event.choices)[0]?.error;
  if (error) return typeof error === 'string' ? { message: error } : fields(error);
  return event.type === 'error' || event.object === 'error' ? event : undefined;
}

function faultOf(error: JsonFields, httpStatus: number | undefined): ServiceFault {
  // OpenRouter tells the cause there, or quotes its provider.
  const metadata = fields(error.metadata);
  const kinds = [fields(error.details).error_code, error.code, error.type, metadata.error_type]
    .map(text)
    .filter(Boolean);
  const kind = kinds.join(' ');
  const code = /^[45]\d\d$/.test(asText(error.code)) ? Number(error.code) : undefined;
  const status = httpStatus ?? code ?? STATUS_OF_KIND.find(([pattern]) => pattern.test(kind))?.[1] ?? 500;
  const said = text(error.message).slice(0, LONGEST_MESSAGE);
  // A service that rejects a key may quote a part of it.
  const message = [401, 403].includes(status) ? undefined : said;
  const words = `${kind} ${said} ${asText(metadata.raw).slice(0, LONGEST_MESSAGE)}`;
  const fault = (as: AttemptFailure['status'], reason: string): ServiceFault => ({
    failure: { status: as, reason },
    status,
    message,
  });
  // First, since its message quotes the model.
  if (GARBLED.test(words))
    return fault('no-patch', 'The model wrote a tool call that its server cannot read.');
  if (status === 413 || (status !== 429 && OVERFLOW.test(words)))
    return fault('truncated', "The prompt does not fit in the model's context.");
  if (kinds.includes('max_tokens_exceeded'))
    return fault('truncated', 'The reply was cut off at its token limit.');
  const isFlagged = status === 403 && (metadata.reasons || metadata.flagged_input);
  if (FILTERED.test(words) || kinds.includes('refusal') || isFlagged)
    return fault('refused', "The service's content filter refused the request.");

  const named = kinds.find((each) => /^[a-z_]{1,40}$/.test(each));
  const detail = [httpStatus ? `HTTP ${httpStatus}` : 'inside its reply', named].filter(Boolean).join(', ');
  const outage = (what: string): ServiceFault => fault('infrastructure', `The service ${what} (${detail}).`);
  if (status === 402 || OUT_OF_CREDIT.test(kind))
    return { ...outage('says that the account is out of credit'), isTheServices: true };
  // OpenAI's 429 for one request that is over the limit of a whole minute.
  if (status === 429 && /request too large/i.test(words)) return outage('rejected the request as too large');
  if ([429, 503, 529].includes(status))
    return { ...outage('is busy or not ready'), isTransient: true, isTheServices: true };
  if (status === 408 || status === 409 || status >= 500) return { ...outage('failed'), isTransient: true };
  if (status === 401 || status === 403) return outage('did not accept the key');
  if (status === 404) return outage('has no such model or path');
  return outage(status < 400 ? 'sent a redirect, which is not followed' : 'rejected the request');
}

/** What an answer holds, and what is wrong with it. */
export function outcomeOf(protocol: ModelProtocol, answer: HttpAnswer): RequestOutcome {
  const { status = 200, body, lost, reached } = answer;
  const isJson = /^\s*[{[]/.test(body);
  const events = isJson ? [readFields(body)] : eventsIn(body);
  const reply = isJson ? protocol.readWhole(fields(events[0])) : protocol.readStream(events);
  const error = events.map(errorIn).find(Boolean);
  if (status >= 300) return { answer, reply, fault: faultOf(error ?? { message: body }, status) };
  if (error) return { answer, reply, fault: faultOf(error, undefined) };
  if (reply.end && !lost) return { answer, reply };
  if (reply.finish && reply.finish !== 'in_progress' && !lost && !endOf(reply.finish))
    return { answer, reply, fault: faultOf({ type: reply.finish }, undefined) };
  const reason = lost ?? "The service's reply broke off, or is not in its protocol.";
  const failure: AttemptFailure = { status: 'infrastructure', reason };
  return { answer, reply, fault: { failure, isTransient: true, isTheServices: !reached } };
}

export function failureOf({ reply, fault }: RequestOutcome): AttemptFailure | undefined {
  if (fault) return fault.failure;
  if (reply.end === 'length')
    return { status: 'truncated', reason: 'The reply was cut off at its token limit.' };
  if (reply.end === 'refusal')
    return { status: 'refused', reason: 'The model or its content filter refused the request.' };
  return undefined;
}
