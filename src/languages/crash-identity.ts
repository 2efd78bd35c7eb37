import { type Crash, MOST_FRAMES } from './common/crash.ts';
import { isStackOverflow } from './crash-kinds.ts';

/** A stack overflows in whichever function needs the next page. What identifies it is the functions that repeat. */
export function recursionOf<F extends { name: string }>(stack: F[]): F[] {
  const repeating = stack.filter((frame) =>
    stack.some((other) => other !== frame && other.name === frame.name),
  );
  return repeating.length > 0 ? repeating : stack.slice(0, stack.length < MOST_FRAMES ? 1 : undefined);
}

/** Equal for two crashes of one build that need not be told apart. */
export function identity(crash: Crash): string {
  const { type, stack } = crash;
  const frames = isStackOverflow(crash)
    ? [...new Set(recursionOf(stack).map(({ name }) => name))].sort()
    : stack.slice(0, 3).map(({ name, line }, depth) => (depth < 2 ? [name, line] : name));
  return JSON.stringify([type, frames]);
}
