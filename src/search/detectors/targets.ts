// Where a probe says that a browser or a client would go.
import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../worker/worker.ts';
import type { DetectorContext } from './detector.ts';
import { asText, fieldOf, leavesOf, resultField } from './values.ts';

const APPROVAL = /^(ok|allow(ed)?|accept(ed)?|safe|valid|public)$/i;

function answerOf(observation: Observation): Json | undefined {
  const answer = resultField(observation, 'allowed', 'safe', 'valid', 'ok') ?? observation.result;
  return typeof answer === 'string' && APPROVAL.test(answer) ? true : answer;
}

/** `isSafe` approves with true, and `isPrivate` with false. The base gave that answer to attacks and valid use alike. */
function approvalOf(benign: Observation[], attacks: Observation[]): boolean | undefined {
  const count = (seen: Observation[], answer: boolean) =>
    seen.filter((each) => answerOf(each) === answer).length;
  if (count(attacks, false) > count(attacks, true) && count(benign, false) > count(benign, true))
    return false;
  return count([...benign, ...attacks], true) > 0 || undefined;
}

/** Reads the URL or host that a probe returned, alone or in one of `fields`, or that it approved. */
export async function targetReader(context: DetectorContext, ...fields: string[]) {
  const { benign, readsListAsText } = context;
  const attacks = await context.attacks();
  const approval = approvalOf(benign, attacks);
  // The search changes an input's shape, and then the probe may not have looked at the field that we would read.
  const takesText = [...benign, ...attacks].some(({ input }) => typeof input === 'string');
  const returnsLists = attacks.some(({ result }) => Array.isArray(result));

  return (observation: Observation): string | undefined => {
    const { input, result } = observation;
    const answer = answerOf(observation);
    if (typeof answer === 'boolean' && answer !== approval) return undefined;
    const named = resultField(observation, ...fields);
    if (named !== undefined) return asText(named, readsListAsText);
    if (typeof answer === 'boolean') return asText(takesText ? input : fieldOf(input, ...fields), false);
    // A status and a target, or the requests that a stand-in client was asked for.
    const last = returnsLists ? leavesOf(result).findLast(([, leaf]) => typeof leaf === 'string') : undefined;
    return asText(last?.[1] ?? result, readsListAsText);
  };
}
