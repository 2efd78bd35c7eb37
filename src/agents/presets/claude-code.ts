import { shellWord } from '../../languages/common/shell.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Preset } from './presets.ts';

const ALIASES = ['HAIKU', 'SONNET', 'OPUS'];

export const claudeCode: Preset = {
  program: 'claude',
  apis: ['anthropic'],
  readsByShell: false,
  job(program, model, { run, web }) {
    // A list of what it may use, so that a new tool which runs code or reaches the web stays off.
    const tools = ['Read,Edit,Write,Glob,Grep', run && 'Bash', web && 'WebFetch,WebSearch'].filter(Boolean);
    const flags = [
      ...['--print', '--model', model.id, '--tools', tools.join(',')],
      ...(model.effort ? ['--effort', model.effort] : []),
      // A project's settings could add hooks and servers, or change the address.
      ...['--setting-sources', 'user', '--strict-mcp-config', '--disable-slash-commands'],
      ...['--settings', JSON.stringify({ disableAllHooks: true, sandbox: { enabled: false } })],
      ...['--dangerously-skip-permissions', '--no-session-persistence'],
    ];
    return {
      command: `exec ${program} ${flags.map(shellWord).join(' ')} < "$PROMPT_FILE"`,
      env: {
        ...Object.fromEntries(ALIASES.map((alias) => [`ANTHROPIC_DEFAULT_${alias}_MODEL`, model.id])),
        CLAUDE_CONFIG_DIR: `${INSIDE.home}/.patchassay-claude`,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
        CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
        // The title costs a request.
        CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '1',
        CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(model.maxTokens),
        CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(model.contextTokens),
        // The gateway has tried again already.
        CLAUDE_CODE_MAX_RETRIES: '1',
      },
    };
  },
};
