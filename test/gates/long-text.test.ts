import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { holdText } from '../../src/gates/long-text.ts';
import { startRecording } from '../../src/sandbox/recording.ts';
import { newFolder } from '../support/cases.ts';

const anyText = fc.string({ unit: 'binary', minLength: 1 });

it('gives back a long text whole from its file', async () => {
  setFlagsFromString('--expose-gc');
  const property = fc.asyncProperty(anyText, async (piece) => {
    const text = `\ufeff${piece}`.repeat(Math.ceil(2 ** 20 / piece.length));
    const read = holdText(text, newFolder());
    const atOnce = read();
    await setImmediate();
    runInNewContext('gc')();
    return atOnce === text && read() === text;
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

it('records a character whole, though the other stream speaks between its bytes', () => {
  const property = fc.property(anyText, (text) => {
    const recording = startRecording(2 ** 20);
    for (const byte of Buffer.from(text)) {
      recording.add('stdout', Buffer.of(byte));
      recording.add('stderr', Buffer.from('!'));
    }
    const { stdout, transcript } = recording.output();
    expect([stdout, transcript.replaceAll('!', '')]).toEqual([text, text.replaceAll('!', '')]);
  });
  fc.assert(property, { seed: 1 });
});
