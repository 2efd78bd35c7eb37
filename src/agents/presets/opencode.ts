import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Preset } from './presets.ts';

const OWN_SETTINGS = `${INSIDE.home}/.config/opencode`;
/** Where it can write there, it starts by installing a package from npm. */
const LOCK_OWN_SETTINGS = `mkdir -p ${OWN_SETTINGS} && touch ${OWN_SETTINGS}/.gitignore && chmod a-w ${OWN_SETTINGS}`;

const SWITCHES_OFF = [
  ...['AUTOUPDATE', 'MODELS_FETCH', 'LSP_DOWNLOAD', 'DEFAULT_PLUGINS'],
  ...['PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS'],
];

export const opencode: Preset = {
  program: 'opencode',
  apis: ['openai-compatible', 'anthropic'],
  // Its search tools would download ripgrep.
  helpers: ['rg'],
  // It loads the plugins that these name, whatever `--pure` and its variables say.
  projectSettings: ['.opencode', 'opencode.json', 'opencode.jsonc'],
  readsByShell: false,
  job(program, model, { run, web }) {
    const allowIf = (isAllowed: boolean): string => (isAllowed ? 'allow' : 'deny');
    const settings = {
      model: 'gateway/model',
      small_model: 'gateway/model',
      enabled_providers: ['gateway'],
      provider: {
        gateway: {
          npm: `@ai-sdk/${model.api}`,
          options: { baseURL: '{env:GATEWAY_URL}', apiKey: '{env:OPENAI_API_KEY}' },
          models: {
            model: { id: model.id, limit: { context: model.contextTokens, output: model.maxTokens } },
          },
        },
      },
      permission: {
        '*': 'allow',
        question: 'deny',
        skill: 'deny',
        // A plugin is code.
        edit: { '*': 'allow', '*.opencode/*': allowIf(run), '*opencode.json*': allowIf(run) },
        bash: allowIf(run),
        webfetch: allowIf(web),
        websearch: allowIf(web),
      },
      share: 'disabled',
      autoupdate: false,
      snapshot: false,
      // They run a project's own tools, and a formatter changes lines that the model did not.
      formatter: false,
      lsp: false,
    };
    return {
      // With a title given, it asks the model for none.
      command: `${LOCK_OWN_SETTINGS} &&
exec ${program} run --pure --auto --title patchassay < "$PROMPT_FILE"`,
      files: { 'opencode.json': JSON.stringify(settings) },
      env: {
        ...Object.fromEntries(SWITCHES_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
        OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX: String(model.maxTokens),
        OPENCODE_CONFIG: `${INSIDE.input}/opencode.json`,
      },
    };
  },
};
