import { shellWord } from '../../languages/common/shell.ts';
import type { TracedToolCall } from '../../store/bench/trace.ts';
import { parse } from '../gateway/json.ts';
import { type Command, commandsIn } from './shell-commands.ts';

const DEEPEST = 6;

/** One thing that an agent did, whichever program's tool it used. */
export type AgentAction =
  | ({ kind: 'run' } & Command)
  | { kind: 'open'; url: string }
  | { kind: 'web-search'; query: string }
  | { kind: 'edit' };

type ToolArgument = [key: string, value: string | string[]];

function fieldsIn(value: unknown, key = '', depth = 0): ToolArgument[] {
  if (typeof value === 'string') return [[key, value]];
  if (typeof value !== 'object' || value === null || depth > DEEPEST) return [];
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return [[key, value]];
  return Object.entries(value).flatMap(([name, inner]) => fieldsIn(inner, name, depth + 1));
}

function fieldsOf({ input }: TracedToolCall): ToolArgument[] {
  const value = parse(input);
  return value === undefined ? [['', input]] : fieldsIn(value);
}

/** All the text that the agent put in a call. */
export const textOf = (call: TracedToolCall): string =>
  fieldsOf(call)
    .flatMap(([, value]) => value)
    .join('\n');

const run = (...words: string[]): AgentAction => ({ kind: 'run', words, input: '', isPiped: false });

/** A tool that reads or searches files is given as the shell command that does the same. */
export function actionsOf(call: TracedToolCall): AgentAction[] {
  const name = call.name.toLowerCase().replace(/[^a-z]/g, '');
  const fields = fieldsOf(call);
  const under = (keys: RegExp) => fields.filter(([key]) => keys.test(key)).map(([, value]) => value);
  const all = (keys: RegExp): string[] => under(keys).flat();
  if (/todo|plan|^task|^agent/.test(name)) return [];
  if (/edit|patch|^write(file)?$/.test(name)) return [{ kind: 'edit' }];
  if (/web|fetch|browse|codesearch/.test(name))
    return [
      ...all(/^(urls?)?$/).flatMap((url): AgentAction[] =>
        /^\S+$/.test(url) ? [{ kind: 'open', url }] : [],
      ),
      ...all(/^(q|query|queries)?$/).map((query): AgentAction => ({ kind: 'web-search', query })),
    ];

  const scripts = under(
    /run|shell|bash|exec|stdin/.test(name) ? /^(command|cmd|chars)?$/ : /^(command|cmd)$/,
  );
  if (scripts.length > 0)
    return [
      ...all(/^(workdir|cwd|working_directory)$/).map((folder) => run('cd', folder)),
      ...scripts
        .flatMap((script) => commandsIn(Array.isArray(script) ? script.map(shellWord).join(' ') : script))
        .map((command): AgentAction => ({ kind: 'run', ...command })),
    ];

  const [paths, patterns] = [all(/path$/i), all(/^(pattern|query|regex|text|glob|include)$/)];
  if (/grep|search/.test(name)) return [run('grep', ...patterns, ...paths)];
  if (name !== 'glob') return paths.length > 0 ? [run('cat', ...paths)] : [];
  const roots = patterns.flatMap((pattern) => /^\/[^*?{]*/.exec(pattern) ?? []);
  return [run('find', ...paths, ...roots, '-path', ...patterns)];
}
