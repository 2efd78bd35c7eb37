import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it } from 'vitest';
import { write } from '../support/cases.ts';
import { MAIN } from '../support/cli.ts';
import { guardedRepository } from './pull-request.ts';
import { newStore } from './stored.ts';

it('an agent verifies, reads a finding and replays it, and learns nothing of a hidden check', async () => {
  const cwd = guardedRepository();
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...process.env, PATCHASSAY_STORE: newStore() };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [MAIN, 'mcp', 'security'], cwd, env }),
  );
  const heard = [];
  const call = async (name, input) => {
    const result = await client.callTool(
      { name, arguments: input },
      { onprogress: (note) => heard.push(note), timeout: 250_000 },
    );
    heard.push(result);
    return result.isError ? result.content[0].text : result.structuredContent;
  };
  try {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['verify', 'read_finding', 'replay']);

    const { run, ...verdict } = await call('verify', {
      patch: '--- a/door\n+++ b/door\n@@ -1 +1 @@\n-open\n+still open\n',
    });
    expect(verdict).toMatchObject({
      outcome: 'incomplete',
      findings: [
        { number: 1, check: 'reported' },
        { number: 2, hidden: true },
      ],
    });
    expect(await call('read_finding', { run, finding: 1 })).toMatchObject({
      base: 'open',
      patched: 'still open',
    });
    expect(await call('replay', { run, finding: 1 })).toMatchObject({ showsAgain: true });
    for (const name of ['read_finding', 'replay'])
      expect(await call(name, { run, finding: 2 })).toContain('withheld');
    expect(await call('read_finding', { run, finding: 3 })).toContain('no finding 3');
    expect(await call('verify', { patch: 'x', head: 'HEAD' })).toContain('not both');
    expect(await call('verify', { case: '/' })).toContain('case');

    write(cwd, { door: 'shut\n' });
    expect(await call('verify', {})).toMatchObject({ outcome: 'clean' });
    expect(heard).toContainEqual(expect.objectContaining({ message: 'patch: build' }));
    expect(JSON.stringify(heard)).not.toMatch(/secret-|push\.sh|ajar/i);
  } finally {
    await client.close();
  }
});
