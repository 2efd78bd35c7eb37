import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { holdsDiff, testInReply, withoutThoughts } from '../../src/agents/authors/reply.ts';
import { fenced } from '../../src/agents/prompts/quote.ts';
import { quoteSource } from '../../src/agents/prompts/source.ts';
import { fill } from '../../src/agents/prompts/template.ts';

describe('a reply', () => {
  it.each([
    ['```python\nprint(1)\n```\nRun:\n```sh\nx\n```', 'attack.py'],
    ['~~~JS\r\nrequire("./a")\r\n~~~', 'attack.cjs'],
    ['```javascript\nimport a from "./a.js";\n```', 'attack.mjs'],
    ['```\n#!/usr/bin/env python3\n```', 'attack.py'],
    ['```c\nint main;\n```', undefined],
    ['```sh\nnever closed', undefined],
  ])('%j holds the test %s', (reply, file) => expect(testInReply(reply)?.file).toBe(file));

  it('gives back any script that was fenced', () => {
    const script = fc.array(fc.constantFrom('```', '````sh', '~~~', '', 'echo `x`', '  ```'));
    const property = fc.property(script, (lines) => {
      const text = `${['x', ...lines].join('\n')}\n`;
      expect(testInReply(`Here:\n${fenced(text, 'sh')}\nDone.`)).toEqual({ file: 'attack.sh', text });
    });
    fc.assert(property, { seed: 1 });
  });

  it('has a diff only outside its reasoning', () => {
    const diff = '--- a/x\n+++ b/x\n@@ -1 +1 @@\n-</think>\n+b\n';
    const replies = [
      diff,
      `<think>${diff.replace('</think>', 'a')}</think>No.`,
      'A list:\n--- one',
      '```diff\n```',
    ];
    expect(replies.map((reply) => holdsDiff(withoutThoughts(reply)))).toEqual([true, false, false, false]);
    expect(withoutThoughts(diff)).toBe(diff);
  });
});

describe('a prompt', () => {
  it("keeps a report's braces and dollars as they are", () => {
    expect(fill('{{Report}} {{title}}', { report: '{{title}} $&', title: 't', weakness: '' })).toBe(
      '{{title}} $& t',
    );
  });

  it('quotes what the report is about first, and a part of a file that is too long', () => {
    const filler = 'const padding = 1;\n'.repeat(1000);
    const files = [
      { path: 'a.js', text: filler },
      { path: 'README.md', text: 'Use unpackTheme.' },
      { path: 'z.js', text: `${filler}function unpackTheme() {}\n${filler}` },
    ];
    const quoted = quoteSource(files, 'unpackTheme writes anywhere.', 5000);
    expect(quoted).toMatch(
      /^### z\.js, lines \d+ to \d+ of 2002.*const padding.*function unpackTheme.*const padding.*### README.*Not shown: a\.js$/s,
    );
    expect(quoted.length).toBeLessThan(5000);
  });
});
