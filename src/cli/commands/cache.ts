import { sumBy } from 'es-toolkit/math';
import { inert } from '../../report/inert.ts';
import { withScratch } from '../../workspace/cache.ts';
import { cacheCap, listEntries, trimCache } from '../../workspace/cache-size.ts';
import { printResult } from '../output.ts';

const size = (bytes: number): string =>
  bytes < 2 ** 30 ? `${(bytes / 2 ** 20).toFixed(1)} MiB` : `${(bytes / 2 ** 30).toFixed(1)} GiB`;

export function run({ clear, json }: { clear?: boolean; json?: boolean }): Promise<void> {
  return withScratch(async ({ cache, scratch }) => {
    const entries = clear ? await trimCache(cache, scratch, 0) : await listEntries(cache);
    const kinds: Record<string, number> = {};
    for (const { kind, bytes } of entries) kinds[kind] = (kinds[kind] ?? 0) + bytes;
    const [bytes, capBytes] = [sumBy(entries, (entry) => entry.bytes), cacheCap()];
    const lines = [
      ...(clear ? [entries.length > 0 ? 'Cleared, but for what a run is using.' : 'Cleared.'] : []),
      `${cache}: ${size(bytes)} of ${size(capBytes)}`,
      ...Object.entries(kinds).map(([kind, sum]) => `  ${kind.padEnd(12)}${size(sum).padStart(10)}`),
    ];
    printResult(json, { schema: 1, folder: cache, bytes, capBytes, kinds }, () => lines.map(inert));
  });
}
