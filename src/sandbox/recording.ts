import type { Output } from './sandbox.ts';

export type StreamName = 'stdout' | 'stderr' | 'services';

/** What a run printed, as far as its limit allows. */
export interface Recording {
  add(name: StreamName, data: Buffer): void;
  /** Resolves if the output passes its limit. */
  overflow: Promise<void>;
  output(): Output;
}

export function startRecording(limitBytes: number): Recording {
  const chunks: { name: StreamName; data: Buffer }[] = [];
  let room = limitBytes;
  let onOverflow = (): void => {};
  const text = (...names: StreamName[]): string =>
    Buffer.concat(chunks.filter(({ name }) => names.includes(name)).map(({ data }) => data)).toString();
  return {
    overflow: new Promise<void>((resolve) => {
      onOverflow = resolve;
    }),
    add(name, data) {
      if (room > 0) chunks.push({ name, data: data.subarray(0, room) });
      room -= data.length;
      if (room < 0) onOverflow();
    },
    output: () => ({
      stdout: text('stdout'),
      stderr: text('stderr'),
      transcript: text('stdout', 'stderr'),
      services: text('services'),
    }),
  };
}
