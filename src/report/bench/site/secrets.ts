import type { AgentDisclosure } from '../../../store/bench/manifest.ts';

const MASK = '[withheld]';
/** The keys of model services, code hosts and clouds start with a mark of their own. */
const SURE_MARK = /sk-(?:ant|proj)-|glpat-|xox[bp]-|github_pat_|AIza|AKIA/;
/** These start names too, such as `npm_config_ignore_scripts`, whose words are shorter than a key's. */
const SHORT_MARK = /(?:(?:sk|xai|tvly)-|(?:gh[pousr]|hf|gsk|npm)_)(?=[\w-]{0,40}[A-Za-z\d]{16})/;
const TOKEN = new RegExp(`\\b(?:${SURE_MARK.source}|${SHORT_MARK.source})[\\w-]{16,}`, 'g');
/** What follows one of these is a credential, whatever it looks like. */
const LEAD_INS = [
  /(\bBearer |Authorization: Basic )(?!auth)[\w.~+/=-]{8,}/g,
  /((?:key|token|secret|password|passwd)["']?(?:\s?=\s?|: ?)["']?)[^\s"'&]{6,}/gi,
  /(--[\w-]{0,40}(?:key|token|secret|password) ["']?)[^\s"']{6,}/gi,
  /(:\/\/)[^\s/@]+(?=@)/g,
];
const COMMAND = 'The command: ';

export const withoutTokens = (text: string): string => text.replace(TOKEN, MASK);

const withoutSecrets = (text: string): string =>
  LEAD_INS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), withoutTokens(text));

/** A command line was written to be run and not to be read, and a key in it can have any form. */
export function publishSetting({ agent, condition, ...texts }: AgentDisclosure): AgentDisclosure {
  if (texts.tools?.startsWith(COMMAND)) texts.tools = 'Those of a program, whose command line is withheld.';
  const cleaned = Object.entries(texts).map(([key, text]) => [key, text && withoutSecrets(text)]);
  return { agent, condition, ...Object.fromEntries(cleaned) };
}
