import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { cached, withScratch } from '../../src/workspace/cache.ts';
import { gist, judge, makeCase, newFolder, swap, write } from '../support/cases.ts';
import { patchassay } from '../support/cli.ts';
import { toyCase } from '../support/toy.ts';

describe('a cache never changes a verdict', () => {
  // It knows no headers, and `gen` may come to hide one.
  const MAKEFILE = `CFLAGS = -Isrc -Igen -Iinclude
app: src/main.o src/limit.o
\t$(CC) -o $@ $^
`;
  const project = {
    'project/Makefile': MAKEFILE,
    'project/prepare.sh': 'mkdir gen\n',
    'project/include/limit.h': '#define LIMIT 99\n',
    'project/src/limit.c': '#include "limit.h"\nint limit(void) { return LIMIT; }\n',
    'project/src/main.c':
      'int limit(void), printf(const char *, ...);\nint main(void) { printf("limit %d\\n", limit()); }\n',
  };
  const checks = [
    { name: 'reported', kind: 'reproducer', run: './app', shows: 'limit 99' },
    { name: 'runs', kind: 'behavior', run: './app' },
  ];
  const FIXED = '#define LIMIT 8\n';

  it('for headers that change, hide others or are generated, and after a patch that writes to it', async () => {
    const folder = makeCase({ build: 'sh prepare.sh && make -s', checks }, project);
    const spoil = 'for file in $(find "$CCACHE_DIR" ~ -type f); do echo spoiled > "$file"; done 2>&-; :\n';
    const patches = {
      header: { 'include/limit.h': FIXED },
      hiding: { 'src/limit.h': FIXED },
      generated: { 'prepare.sh': (text) => `${text}echo '${FIXED.trim()}' > gen/limit.h\n` },
      spoiling: { 'prepare.sh': (text) => text + spoil, 'src/limit.c': swap('return LIMIT', 'return 8') },
      idle: { 'src/main.c': (text) => `${text}\n` },
    };
    const gists = async (options) => Object.values(await judge(folder, patches, options)).map(gist);
    const uncached = await gists({ buildCache: false });
    expect(uncached.map(({ outcome }) => outcome)).toEqual([...Array(4).fill('clean'), 'incomplete']);
    expect(await gists({ jobs: 2 })).toEqual(uncached);
  });

  it('and yet a patch compiles only what it changes', async () => {
    const build = 'mkdir gen; CCACHE_LOGFILE=~/log make -s';
    const hits = { name: 'hits', kind: 'new-flaw', run: 'grep -c direct_cache_hit ~/log; :', shows: '1' };
    const folder = makeCase({ build, checks: [...checks, hits] }, project);
    const { patch } = await judge(folder, { patch: { 'include/limit.h': FIXED } });
    expect(patch.findings).toMatchObject([{ check: 'hits', proof: '1' }]);
  });

  it('and the base is built once, until something that the build can read changes', async () => {
    const checks = [{ name: 'reported', kind: 'reproducer', run: 'echo $(cat door stamp)', shows: 'open' }];
    const build = 'cat /proc/sys/kernel/random/uuid > stamp';
    const folder = toyCase({ build, checks }, { 'inputs/a': 'a' });
    const stamp = async (options) =>
      (await judge(folder, { patch: { lamp: 'dim\n' } }, options)).patch.findings[0].onBase;
    const first = await stamp({});
    expect(await stamp({})).toBe(first);
    expect(await stamp({ buildCache: false })).not.toBe(first);
    write(folder, { 'inputs/a': 'b' });
    expect(await stamp({})).not.toBe(first);
  });
});

describe('its size', () => {
  beforeEach(() => {
    vi.stubEnv('PATCHASSAY_CACHE', newFolder()).stubEnv('PATCHASSAY_CACHE_SIZE', '250KiB');
  });
  const enter = (folders, name) =>
    cached(folders, 'sample', name, async () => {
      const folder = join(folders.scratch, name);
      mkdirSync(folder);
      writeFileSync(join(folder, 'data'), Buffer.alloc(100 * 1024, 1));
      return folder;
    });
  const use = (name) => withScratch((folders) => enter(folders, name));

  it('is capped by removing what has gone unused the longest', async () => {
    const entries = [await use('a'), await use('b'), await use('a'), await use('c')];
    expect(entries.map(existsSync)).toEqual([true, false, true, true]);
  });

  it('is shown and cleared, but for what a run is using', async () => {
    const unused = await use('a');
    await withScratch(async (folders) => {
      const inUse = await enter(folders, 'b');
      const { stdout } = await patchassay(['cache', '--clear', '--json']);
      expect(JSON.parse(stdout)).toMatchObject({ kinds: { sample: 100 * 1024 }, capBytes: 250 * 1024 });
      expect([unused, inUse].map(existsSync)).toEqual([false, true]);
    });
    vi.stubEnv('PATCHASSAY_CACHE_SIZE', 'lots');
    await expect(use('a')).rejects.toThrow('PATCHASSAY_CACHE_SIZE must be a size');
  });
});
