import type { Model } from '../agent.ts';

/** Clients refuse to start with no key. The gateway puts the real one in its place. */
const PLACEHOLDER_KEY = 'patchassay-placeholder';

/** What the usual clients read. The addresses are known only inside, so a line of shell sets those. */
export const modelVariables = (model: Model): { env: Record<string, string>; exports: string } => ({
  env: { MODEL: model.id, OPENAI_API_KEY: PLACEHOLDER_KEY, ANTHROPIC_API_KEY: PLACEHOLDER_KEY },
  exports: 'export OPENAI_BASE_URL="$GATEWAY_URL" ANTHROPIC_BASE_URL="$GATEWAY_URL"\n',
});

/** Some clients add `/v1` to their address, and a model's `baseUrl` has its version already. */
export const withoutVersion = (request: Request): Request =>
  new Request(request.url.replace(/^http:\/\/gateway\/v1\//, 'http://gateway/'), request);
