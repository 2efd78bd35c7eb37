import { chownSync, closeSync, constants, openSync, unlinkSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { runSystemProgram } from './folders.ts';
import { type StreamName, startRecording } from './recording.ts';
import type { Output } from './sandbox.ts';

const PIPES_AT_ONCE = 48;
// One for all reads, since a recording keeps no bytes. Spent buffers would pile up by tens of megabytes.
const READ_BUFFER = Buffer.alloc(2 ** 16);

/** Gives the path of a named pipe that nobody has used. The taker removes it. */
export type TakePipe = () => Promise<string>;

/** Node cannot make a named pipe, and starting `mkfifo` costs far more than its work. So they are made in bulk. */
export function pipeSupply(folder: string): TakePipe {
  const unused: string[] = [];
  let made = 0;
  return async () => {
    if (unused.length === 0) {
      const paths = Array.from({ length: PIPES_AT_ONCE }, () => join(folder, `pipe-${made++}`));
      await runSystemProgram('mkfifo', '--mode=600', ...paths);
      unused.push(...paths);
    }
    return unused.pop() as string;
  };
}

export interface Capture {
  /** The ends to hand to the child. */
  descriptors: Record<StreamName, number>;
  /** Resolves if the output passes its limit. */
  overflow: Promise<void>;
  /** Call once the child has its ends, or has failed to start. Resolves when every writer has gone. */
  collect(): Promise<Output>;
}

/**
 * Collects a command's output through real pipes that its user owns. Node's own "pipes" are sockets,
 * on which a script's `> /dev/stderr` fails.
 */
export async function openCapture(takePipe: TakePipe, limitBytes: number, owner?: number): Promise<Capture> {
  const files = { stdout: await takePipe(), stderr: await takePipe(), services: await takePipe() };
  const recording = startRecording(limitBytes);
  const closed: Promise<unknown>[] = [];

  const open = (name: StreamName): number => {
    const file = files[name];
    if (owner !== undefined) chownSync(file, owner, owner);
    const readEnd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const writeEnd = openSync(file, constants.O_WRONLY);
    unlinkSync(file);
    const callback = (length: number): boolean => {
      recording.add(name, READ_BUFFER.subarray(0, length));
      return true;
    };
    const options = { fd: readEnd, writable: false, onread: { buffer: READ_BUFFER, callback } };
    const reader = new Socket(options);
    closed.push(new Promise((resolve) => reader.on('close', resolve).on('error', resolve)));
    return writeEnd;
  };

  const descriptors = { stdout: open('stdout'), stderr: open('stderr'), services: open('services') };
  return {
    descriptors,
    overflow: recording.overflow,
    async collect() {
      for (const descriptor of Object.values(descriptors)) closeSync(descriptor);
      await Promise.all(closed);
      return recording.output();
    },
  };
}
