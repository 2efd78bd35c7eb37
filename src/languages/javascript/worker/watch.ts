import { existsSync } from 'node:fs';
import type { CallAnswer, Json } from '../../common/worker/protocol.ts';

/** Sees, from inside the worker, an effect that no result shows. `watchers/NAME.ts` exports a `start` that makes one. */
export interface Watcher {
  /** The probe has been loaded, and no input has run yet. */
  loaded?(): void;
  before?(input: Json): void;
  /** What the input did, if anything. It must undo that, so that the next input starts clean. */
  after(): Json | undefined;
}

export type StartWatcher = (options: Record<string, Json>) => Watcher;

export interface Watchers {
  loaded(): void;
  before(input: Json): void;
  after(): CallAnswer['effects'];
}

/** Call it before the probe is loaded, so that a watcher can wrap what the probe will import. */
export async function startWatchers(wanted: Record<string, Json>): Promise<Watchers> {
  const watchers: { name: string; watcher: Watcher }[] = [];
  for (const [name, options] of Object.entries(wanted)) {
    if (!existsSync(new URL(`./watchers/${name}.js`, import.meta.url))) continue;
    // By this form the bundler knows to take in every watcher.
    const { start } = (await import(`./watchers/${name}.ts`)) as { start: StartWatcher };
    watchers.push({ name, watcher: start(options as Record<string, Json>) });
  }
  return {
    loaded() {
      for (const { watcher } of watchers) watcher.loaded?.();
    },
    before(input) {
      for (const { watcher } of watchers) watcher.before?.(input);
    },
    after() {
      let effects: CallAnswer['effects'];
      // By index, since the input may have broken iterators, and the first watcher is the one that mends them.
      for (let index = 0; index < watchers.length; index++) {
        const { name, watcher } = watchers[index] as (typeof watchers)[number];
        const effect = watcher.after();
        if (effect !== undefined) effects = { ...effects, [name]: effect };
      }
      return effects;
    },
  };
}
