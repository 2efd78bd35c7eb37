import { StringDecoder } from 'node:string_decoder';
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
  const decoders = {
    stdout: new StringDecoder(),
    stderr: new StringDecoder(),
    services: new StringDecoder(),
  };
  // Strings that are added up share their pieces, so the transcript costs no second copy until it is read.
  const output: Output = { stdout: '', stderr: '', services: '', transcript: '' };
  let room = limitBytes;
  let onOverflow = (): void => {};
  const append = (name: StreamName, text: string): void => {
    output[name] += text;
    if (name !== 'services') output.transcript += text;
  };
  return {
    overflow: new Promise<void>((resolve) => {
      onOverflow = resolve;
    }),
    add(name, data) {
      if (room > 0) append(name, decoders[name].write(data.subarray(0, room)));
      room -= data.length;
      if (room < 0) onOverflow();
    },
    output() {
      for (const [name, decoder] of Object.entries(decoders)) append(name as StreamName, decoder.end());
      return { ...output };
    },
  };
}
