type Method = (...args: unknown[]) => unknown;

/** Lets `see` look at each call first. A proxy keeps the function's name and properties, such as its promise form. */
export function wrap(owner: object, name: string, see: (args: unknown[]) => void): void {
  const original = Reflect.get(owner, name) as Method | undefined;
  if (typeof original !== 'function') return;
  const { apply, construct } = Reflect;
  const watched = new Proxy(original, {
    apply(target, self, args) {
      try {
        see(args);
      } catch {
        // Arguments that we cannot read get the function's own error.
      }
      return apply(target, self, args);
    },
    construct(target, args, kind) {
      see(args);
      return construct(target, args, kind);
    },
  });
  Reflect.set(owner, name, watched);
}

/** The nearest callers, as text, whatever the probed code has done to stack traces. */
export function callers(depth: number): string {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, {
    stackTraceLimit: depth,
    prepareStackTrace: (_: Error, sites: unknown[]) => sites.join('\n'),
  });
  const { stack = '' } = new Error();
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return stack;
}
