import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { MAIN, QUICK_START } from './cli.ts';

/** Starts a server whose store is in the checkout, as it is by default. */
export async function serve(cwd: string, ...args: string[]) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...process.env, ...QUICK_START, PATCHASSAY_STORE: '' };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp', ...args], cwd, env }),
  );
  onTestFinished(() => client.close());
  return async (input: object, name = 'verify') => {
    const result = await client.callTool({ name, arguments: input }, { timeout: 250_000 });
    return result.isError ? result.content[0].text : result.structuredContent;
  };
}
