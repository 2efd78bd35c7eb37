import { stringify } from 'smol-toml';
import { INSIDE } from '../../sandbox/sandbox.ts';
import type { Preset } from './presets.ts';

const HOME = `${INSIDE.home}/.patchassay-codex`;

/** They reach OpenAI's other services, start a daemon, or wait for ever on a lost connection. */
const FEATURES_OFF = [
  ...['apps', 'plugins', 'remote_plugin', 'hooks', 'image_generation', 'browser_use', 'computer_use'],
  ...['daemon_auto_start', 'daemon_updates', 'unbounded_connection_retries', 'enable_request_compression'],
  ...['api_key_model_discovery', 'shell_snapshot'],
];

export const codex: Preset = {
  program: 'codex',
  apis: ['openai-compatible'],
  readsByShell: true,
  job(program, model, { web }) {
    const settings = {
      model: model.id,
      model_provider: 'gateway',
      model_context_window: model.contextTokens,
      model_reasoning_effort: model.effort,
      web_search: web ? 'live' : 'disabled',
      check_for_update_on_startup: false,
      // A login shell would lose the PATH that has the case's toolchains.
      allow_login_shell: false,
      project_doc_max_bytes: 0,
      analytics: { enabled: false },
      feedback: { enabled: false },
      features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
      projects: { [INSIDE.tree]: { trust_level: 'untrusted' } },
      model_providers: {
        gateway: {
          name: 'gateway',
          base_url: '@GATEWAY_URL@',
          env_key: 'OPENAI_API_KEY',
          wire_api: 'responses',
          // The gateway has tried again already.
          request_max_retries: 0,
          stream_max_retries: 1,
          stream_idle_timeout_ms: 3_600_000,
        },
      },
    };
    const flags =
      '--dangerously-bypass-approvals-and-sandbox --skip-git-repo-check --ephemeral --color never';
    return {
      command: `mkdir -p ${HOME} && sed "s|@GATEWAY_URL@|$GATEWAY_URL|" ${INSIDE.input}/codex.toml > ${HOME}/config.toml &&
exec ${program} exec ${flags} - < "$PROMPT_FILE"`,
      files: { 'codex.toml': stringify(settings) },
      env: { CODEX_HOME: HOME },
    };
  },
};
