import type { AgentSupport } from '../common/agent-support.ts';
import { packageParts } from './program-packages.ts';

export const agentSupport: AgentSupport = {
  interpreter: /^(node|tsx|bun)$/,
  shims: /\/\.volta\/bin(\/|$)/,
  filesToRun: ({ real, interpreter = '' }) => ({
    wanted: packageParts(real, /\.[cm]?[jt]s$/.test(real) || /(^|\/)(node|bun|tsx)$/.test(interpreter)),
  }),
  attackScript: {
    title: 'JavaScript',
    fence: 'js',
    labels: /^([cm]?js|javascript|node)$/i,
    runners: { 'attack.cjs': 'node', 'attack.mjs': 'node' },
    fileFor: (label, text) =>
      /^(import|export)\s/m.test(text) || /^mjs$/i.test(label) ? 'attack.mjs' : 'attack.cjs',
  },
  neverQuoted: /\.min\.js$/i,
};
