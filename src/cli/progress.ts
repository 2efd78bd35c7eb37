import { inert } from '../report/inert.ts';
import type { VerifyEvent } from '../verify/options.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

export interface Progress {
  onEvent(event: VerifyEvent): void;
  /** Makes room for other output. */
  clear(): void;
}

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)}s`;
const label = ({ patch, step }: { patch?: string; step: string }): string =>
  inert(`${patch ?? 'base'}: ${step}`);

function plainLines(stream: NodeJS.WriteStream): Progress {
  return {
    onEvent(event) {
      if (event.type === 'step-finished')
        stream.write(`${label(event)}: ${inert(event.summary)} (${seconds(event.durationMs)})\n`);
    },
    clear() {},
  };
}

function liveLine(stream: NodeJS.WriteStream): Progress {
  let timer: NodeJS.Timeout | undefined;
  const clear = (): void => {
    if (timer) stream.write(CLEAR_LINE);
    clearInterval(timer);
    timer = undefined;
  };
  /** When each unfinished step began, by its label. */
  const running = new Map<string, number>();
  return {
    clear() {
      clear();
      running.clear();
    },
    onEvent(event) {
      clear();
      if (!('step' in event)) return;
      running.delete(label(event));
      if (event.type === 'step-started') running.set(label(event), performance.now());
      const [start] = running.values();
      if (start === undefined) return;
      const text = [...running.keys()].join(', ');
      const draw = (): void => {
        const elapsed = performance.now() - start;
        const frame = FRAMES[Math.floor(elapsed / FRAME_MS) % FRAMES.length];
        // A line that wraps could not be cleared.
        stream.write(
          `${CLEAR_LINE}${frame} ${text.slice(0, (stream.columns || 80) - 12)} ${seconds(elapsed)}`,
        );
      };
      timer = setInterval(draw, FRAME_MS).unref();
      draw();
    },
  };
}

/** Progress goes to standard error: one live line on a terminal, and plain lines anywhere else. */
export function startProgress(): Progress {
  const isLive = process.stderr.isTTY && !process.env.CI && process.env.TERM !== 'dumb';
  return isLive ? liveLine(process.stderr) : plainLines(process.stderr);
}
