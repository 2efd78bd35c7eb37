import { isPlainObject } from 'es-toolkit/predicate';
import { fields, type JsonFields, text } from './json.ts';

/** Fields with which some service searches or fetches. */
export const WEB_FIELDS = [
  'web_search_options',
  'search_parameters',
  'enable_search',
  'plugins',
  'mcp_servers',
];

const CLIENT_TOOL = /^(function|custom|namespace|local_shell|apply_patch|(bash|text_editor|memory)_\d{8})$/;
const URL_START = /^\s*[a-z][a-z\d+.-]*:\/\//i;

function isRunByTheClient(tool: JsonFields): boolean {
  // Anthropic's plain tools have no type.
  if (tool.type === undefined || tool.type === null) return isPlainObject(tool.input_schema);
  if (tool.type === 'shell') return fields(tool.environment).type === 'local';
  if (tool.type === 'tool_search') return tool.execution === 'client';
  return CLIENT_TOOL.test(text(tool.type));
}

/** A schema, or the arguments of a past call: the service acts on nothing in them. */
const isInert = (key: string, parent: JsonFields): boolean =>
  ['parameters', 'input_schema', 'output_schema', 'schema', 'arguments'].includes(key) ||
  (key === 'input' && parent.type === 'tool_use');

function wayIn(value: unknown, key: string): string | undefined {
  if (typeof value === 'string') {
    const isFetched = /(^|_)ur[li]$/.test(key)
      ? !value.startsWith('data:')
      : /(^|_)data$|^(image|video|audio)s?$/.test(key) && URL_START.test(value);
    return isFetched ? 'an input that the service would fetch' : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  // Tools can also be added in the middle of a conversation, or inside a namespace.
  if (isPlainObject(value) && ['tools', 'definition'].includes(key) && !isRunByTheClient(value))
    return `a tool that the service would run (${text(value.type).slice(0, 40) || 'no type'})`;
  for (const [name, inner] of Object.entries(value)) {
    // Servers written in Go match a field's name in any case.
    const innerKey = Array.isArray(value) ? key : name.toUpperCase().toLowerCase();
    const way = isInert(innerKey, fields(value)) ? undefined : wayIn(inner, innerKey);
    if (way) return way;
  }
  return undefined;
}

/** What in a request would have the service reach the web, if anything. */
export function wayToTheWeb(body: JsonFields): string | undefined {
  const field = WEB_FIELDS.find((name) => body[name] && JSON.stringify(body[name]) !== '[]');
  return field ? `the field ${field}` : wayIn(body, '');
}
