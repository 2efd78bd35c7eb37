/** A model's reply, in no wire's terms. */
export interface Said {
  text?: string;
  reasoning?: string;
  /** An `input` that is text is sent as it is. On Responses, `custom` makes it a call of a free-form tool. */
  calls?: { name: string; input: unknown; custom?: boolean }[];
  finish?: 'length' | 'refusal';
  /** `input` includes `cached`, and `output` includes `reasoning`. By default 100 and 20. `null` reports none. */
  usage?: { input?: number; output?: number; cached?: number; reasoning?: number } | null;
}

const asText = (input: unknown) => (typeof input === 'string' ? input : JSON.stringify(input));
const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const tokensOf = ({ usage }: Said) => (usage === null ? undefined : { input: 100, output: 20, ...usage });

function chat(said: Said, request, index: number) {
  const { text, reasoning, calls = [], finish } = said;
  const tokens = tokensOf(said);
  const usage = tokens && {
    prompt_tokens: tokens.input,
    completion_tokens: tokens.output,
    total_tokens: tokens.input + tokens.output,
    prompt_tokens_details: { cached_tokens: tokens.cached },
    completion_tokens_details: { reasoning_tokens: tokens.reasoning },
  };
  const toolCalls = calls.map(({ name, input }, at) => ({
    id: `call_${index}_${at}`,
    type: 'function',
    function: { name, arguments: asText(input) },
  }));
  const ending = finish === 'refusal' ? 'content_filter' : (finish ?? (calls.length ? 'tool_calls' : 'stop'));
  const head = { id: `chatcmpl-${index}`, created: 1, model: request.model };
  const chunk = (rest) => ({ ...head, object: 'chat.completion.chunk', ...rest });
  const delta = (delta, finish_reason = null) => chunk({ choices: [{ index: 0, delta, finish_reason }] });
  const message = {
    role: 'assistant',
    content: text ?? null,
    reasoning_content: reasoning,
    tool_calls: calls.length ? toolCalls : undefined,
  };
  return {
    whole: {
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason: ending }],
      usage,
    },
    events: [
      delta({ role: 'assistant', content: '' }),
      ...(reasoning ? [delta({ reasoning_content: reasoning })] : []),
      ...halves(text ?? '').map((content) => delta({ content })),
      ...toolCalls.flatMap((call, index) => [
        delta({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: '' } }] }),
        ...halves(call.function.arguments).map((part) =>
          delta({ tool_calls: [{ index, function: { arguments: part } }] }),
        ),
      ]),
      delta({}, ending),
      ...(usage && request.stream_options?.include_usage ? [chunk({ choices: [], usage })] : []),
      '[DONE]',
    ],
  };
}

function itemEvents(item, output_index: number) {
  const at = { item_id: item.id, output_index };
  const [part] = item.content ?? [];
  const empty = { message: { content: [] }, function_call: { arguments: '' } }[item.type];
  const inner = [];
  if (part?.type === 'output_text')
    inner.push(
      { type: 'response.content_part.added', ...at, content_index: 0, part: { ...part, text: '' } },
      ...halves(part.text).map((delta) => ({
        type: 'response.output_text.delta',
        ...at,
        content_index: 0,
        delta,
      })),
      { type: 'response.output_text.done', ...at, content_index: 0, text: part.text },
      { type: 'response.content_part.done', ...at, content_index: 0, part },
    );
  if (item.type === 'function_call')
    inner.push(
      { type: 'response.function_call_arguments.delta', ...at, delta: item.arguments },
      { type: 'response.function_call_arguments.done', ...at, arguments: item.arguments },
    );
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, ...empty, status: 'in_progress' } },
    ...inner,
    { type: 'response.output_item.done', output_index, item },
  ];
}

function responses(said: Said, request, index: number) {
  const { text, reasoning, calls = [], finish } = said;
  const tokens = tokensOf(said);
  const part =
    finish === 'refusal'
      ? { type: 'refusal', refusal: text ?? 'No.' }
      : text !== undefined && { type: 'output_text', text, annotations: [] };
  const output = [
    ...(reasoning ? [{ type: 'reasoning', summary: [{ type: 'summary_text', text: reasoning }] }] : []),
    ...(part ? [{ type: 'message', role: 'assistant', content: [part] }] : []),
    ...calls.map(({ name, input, custom }, at) => ({
      call_id: `call_${index}_${at}`,
      name,
      ...(custom
        ? { type: 'custom_tool_call', input: asText(input) }
        : { type: 'function_call', arguments: asText(input) }),
    })),
  ].map((item, at) => ({ id: `item_${index}_${at}`, status: 'completed', ...item }));
  const head = { id: `resp_${index}`, object: 'response', created_at: 1, model: request.model };
  const whole = {
    ...head,
    status: finish === 'length' ? 'incomplete' : 'completed',
    incomplete_details: finish === 'length' ? { reason: 'max_output_tokens' } : null,
    error: null,
    output,
    usage: tokens && {
      input_tokens: tokens.input,
      input_tokens_details: { cached_tokens: tokens.cached ?? 0 },
      output_tokens: tokens.output,
      output_tokens_details: { reasoning_tokens: tokens.reasoning ?? 0 },
      total_tokens: tokens.input + tokens.output,
    },
  };
  const events = [
    { type: 'response.created', response: { ...head, status: 'in_progress', output: [] } },
    ...output.flatMap(itemEvents),
    { type: `response.${whole.status}`, response: whole },
  ];
  return { whole, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) };
}

function messages(said: Said, request, index: number) {
  const { text, reasoning, calls = [], finish } = said;
  const tokens = tokensOf(said);
  const input = tokens && {
    input_tokens: tokens.input - (tokens.cached ?? 0),
    cache_read_input_tokens: tokens.cached ?? 0,
    cache_creation_input_tokens: 0,
  };
  const output = tokens && {
    output_tokens: tokens.output,
    output_tokens_details: tokens.reasoning && { thinking_tokens: tokens.reasoning },
  };
  const content = [
    ...(reasoning ? [{ type: 'thinking', thinking: reasoning, signature: 'signed' }] : []),
    ...(text ? [{ type: 'text', text }] : []),
    ...calls.map(({ name, input }, at) => ({ type: 'tool_use', id: `toolu_${index}_${at}`, name, input })),
  ];
  const stop_reason =
    finish === 'length' ? 'max_tokens' : (finish ?? (calls.length ? 'tool_use' : 'end_turn'));
  const head = { id: `msg_${index}`, type: 'message', role: 'assistant', model: request.model };
  const blockEvents = (block, index: number) => {
    const [field, empty, type, key] = {
      thinking: ['thinking', '', 'thinking_delta', 'thinking'],
      text: ['text', '', 'text_delta', 'text'],
      tool_use: ['input', {}, 'input_json_delta', 'partial_json'],
    }[block.type];
    const deltas = halves(asText(block[field])).map((part) => ({ type, [key]: part }));
    if (block.signature) deltas.push({ type: 'signature_delta', signature: block.signature });
    return [
      { type: 'content_block_start', index, content_block: { ...block, [field]: empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  };
  const start = { ...head, content: [], stop_reason: null, usage: input && { ...input, output_tokens: 1 } };
  return {
    whole: { ...head, content, stop_reason, stop_sequence: null, usage: input && { ...input, ...output } },
    events: [
      { type: 'message_start', message: start },
      ...content.flatMap(blockEvents),
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: output },
      { type: 'message_stop' },
    ],
  };
}

export const RENDERERS = {
  'chat/completions': chat,
  responses,
  messages,
  'messages/count_tokens': (said: Said) => ({ whole: { input_tokens: tokensOf(said)?.input }, events: [] }),
};
