import fc from 'fast-check';
import { expect, it } from 'vitest';
import { holdText } from '../../src/gates/long-text.ts';
import { startRecording } from '../../src/sandbox/recording.ts';
import { newFolder } from '../support/cases.ts';

const anyText = fc.string({ unit: 'binary', minLength: 1 });

it('gives back a long text whole from its file', () => {
  const property = fc.property(anyText, (piece) => {
    const text = `\ufeff${piece}`.repeat(Math.ceil(2 ** 20 / piece.length));
    return holdText(text, newFolder())() === text;
  });
  fc.assert(property, { seed: 1, numRuns: 8 });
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
