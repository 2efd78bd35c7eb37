import type { Json } from '../../languages/common/worker/protocol.ts';
import type { Observation } from '../worker/worker.ts';
import { type Detection, type Detector, serially } from './detector.ts';
import { judgeParameters, lettersOf } from './header-parameters.ts';
import { parseHeaders, withFullLineEnds } from './http-head.ts';
import { asText, leavesOf, mostOfEach, quoted, resultField, stringsOf, unescaped } from './values.ts';

const START_LINE = /^(?:HTTP\/[\d.]+ (\d+)[^\r\n]*|[A-Z]+ [^\r\n]*)\r\n/;
// Fields beside the headers, which may quote the input.
const NO_HEADER = /^\/(body|error|message|reason|refused|rejected|input)\b/i;
const LAST = 'patchassay-last';
const ENDED_EARLY: Detection = {
  proof: 'the headers end early, and the rest is read as the body',
  cause: 'body',
};

const gained = (name: string): Detection => ({
  proof: `an HTTP parser finds the added header ${quoted(name)}`,
  cause: 'header',
});

/** Text that is meant as one header's name or value, and so must parse as one header. */
async function judgeField(text: string): Promise<Detection | undefined> {
  if (!/[\r\n]/.test(text)) return undefined;
  const headers = await parseHeaders(`first: a${text}\r\n${LAST}: a`);
  if (!headers) return undefined;
  const name = headers[1]?.[0];
  if (name === undefined) return ENDED_EARLY;
  return name === LAST ? undefined : gained(name);
}

/** A mapping's names and values, or a list's. */
function fieldsOf(headers: Json | undefined): string[] {
  if (typeof headers !== 'object' || headers === null) return [];
  const names = Array.isArray(headers) ? [] : Object.keys(headers).map((name) => `${name}: a`);
  return names.concat(
    leavesOf(headers).flatMap(([path, leaf]) => (NO_HEADER.test(path) ? [] : (asText(leaf, false) ?? []))),
  );
}

function splitMessage(wire: string): { status: string; head: string; body: string } {
  const text = withFullLineEnds(wire);
  const [start = '', status] = START_LINE.exec(text) ?? [];
  const end = `${text}\r\n\r\n`.indexOf('\r\n\r\n');
  return {
    status: status ?? (start && 'request'),
    head: text.slice(start.length, end),
    body: text.slice(end + 4),
  };
}

/** In a whole message, a fix may add headers of its own. Only one that was smuggled in the input counts. */
async function prepareMessages(benign: string[]) {
  const usual = benign.map(splitMessage);
  const heads = await Promise.all(usual.map(async ({ head }) => (await parseHeaders(head)) ?? []));
  const most = mostOfEach(heads.map((headers) => headers.map(([name]) => name)));
  const usualLines = new Set(heads.flat().map(String));
  const hasNoBody = usual.length > 0 && usual.every(({ body }) => body === '');

  return async (wire: string, input: Json): Promise<Detection | undefined> => {
    const { status, head, body } = splitMessage(wire);
    if (usual.length > 0 && !usual.some((each) => each.status === status)) return undefined;
    const given = stringsOf(input).map((text) => unescaped(text).toLowerCase());
    const isInside = (part: string): boolean => given.some((text) => text.indexOf(part.toLowerCase(), 1) > 0);
    const smuggled = head
      .split('\r\n')
      .map((line) => line.split(':')[0] as string)
      // An input that is just a header's name asks for that header openly.
      .filter((name) => name && isInside(name) && !given.some((text) => lettersOf(text) === lettersOf(name)))
      .map((name) => name.toLowerCase());
    const headers = (smuggled.length > 0 && (await parseHeaders(head))) || [];
    const counts = mostOfEach([headers.map(([name]) => name)]);
    const added = headers.find(
      ([name, value]) =>
        smuggled.includes(name) &&
        (counts.get(name) ?? 0) > (most.get(name) ?? 0) &&
        !usualLines.has(String([name, value])) &&
        isInside(/^\w*/.exec(value)?.[0] ?? ''),
    );
    if (added) return gained(added[0]);
    const spilled = body.split('\r\n')[0] ?? '';
    return hasNoBody && spilled !== '' && isInside(`\n${spilled}`) ? ENDED_EARLY : undefined;
  };
}

export const headerInjection: Detector = {
  name: 'header-injection',
  weaknesses: {
    cwes: [93, 113],
    rank: 8,
    task: 'Return the headers, or the message, that the vulnerable code makes of the input.',
    attack: 'x\r\nMarker: 1',
    benign: 'en-US',
  },
  needs: [],
  async prepare({ benign, attacks: observeAttacks, readsListAsText }) {
    const isResponse = benign.some((each) => resultField(each, 'headers') !== undefined);
    const headersOf = (observation: Observation) =>
      resultField(observation, 'headers') ?? (isResponse ? undefined : observation.result);
    const usual = benign.map(headersOf);
    const texts = usual.filter((each) => typeof each === 'string');
    const returnsMessages = benign.length === 0 || texts.some((text) => text.includes('\n'));
    const returnsTables =
      benign.length === 0 || usual.some((each) => typeof each === 'object' && each !== null);
    const judgeMessage = await prepareMessages(texts);

    const judge = async (observation: Observation): Promise<Detection | undefined> => {
      const headers = headersOf(observation);
      const text = asText(headers, readsListAsText && !returnsTables);
      if (text !== undefined) {
        if (returnsMessages) return judgeMessage(text, observation.input);
        // Beside tables of headers, a string is a refusal.
        return returnsTables ? undefined : judgeField(text);
      }
      for (const field of returnsTables ? fieldsOf(headers) : []) {
        const hit = await judgeField(field);
        if (hit) return hit;
      }
      return undefined;
    };

    const linesOf = (observation: Observation): string[] => {
      const headers = headersOf(observation);
      return returnsTables
        ? fieldsOf(headers)
        : splitMessage(asText(headers, false) ?? '').head.split('\r\n');
    };
    const attacks = await observeAttacks();
    const lineHits = await serially(judge)(attacks);
    const withinOneLine = attacks.filter((_, index) => !lineHits[index]);
    const parameterIn = judgeParameters(linesOf, benign, withinOneLine);
    return serially(async (observation) => (await judge(observation)) ?? parameterIn(observation));
  },
};
