import { existsSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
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

  const LIMIT_FROM = (file) => ({
    'project/src/limit.c': `#include "${file}"\nint limit(void) { return LIMIT; }\n`,
  });
  const SETS = (value) => `.set LIMIT, ${value}\n`;
  const RETURNS = 'extern int value;\nint limit(void) { return value; }\n';

  it.for([
    {
      what: 'a file that only the assembler reads',
      files: {
        'project/value.inc': SETS(99),
        'project/src/limit.c': `__asm__(".include \\"value.inc\\"\\n.data\\nvalue: .long LIMIT\\n.text");\n${RETURNS}`,
      },
      patch: { 'value.inc': SETS(8) },
    },
    {
      what: 'such a file that the build writes',
      files: {
        'project/prepare.sh': `echo '${SETS(99)}' > value.inc\n`,
        'project/Makefile': `${MAKEFILE.replace('limit.o', 'limit.o value.o')}value.o:\n\t$(CC) -c value.S\n`,
        'project/value.S': '.include "value.inc"\n.data\n.globl value\nvalue: .long LIMIT\n',
        'project/src/limit.c': RETURNS,
      },
      patch: { 'prepare.sh': swap('99', '8') },
    },
    {
      what: 'a generated header of any name',
      files: { 'project/include/limit.tbl': '#define LIMIT 99\n', ...LIMIT_FROM('limit.tbl') },
      patch: { 'prepare.sh': (text) => `${text}echo '${FIXED.trim()}' > gen/limit.tbl\n` },
    },
    {
      what: 'a header that was only looked for, and goes',
      files: {
        'project/include/wide.h': '\n',
        'project/include/limit.h': `#if __has_include("wide.h")\n#define LIMIT 99\n#else\n${FIXED}#endif\n`,
      },
      patch: { 'include/wide.h': null },
    },
  ])('for $what', async ({ files, patch }) => {
    const folder = makeCase({ build: 'sh prepare.sh && make -s', checks }, { ...project, ...files });
    expect(gist((await judge(folder, { patch })).patch)).toEqual({
      outcome: 'clean',
      findings: [],
      gaps: [],
    });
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

  it('holds nothing of a killed run that had our own process id, as in a container', async () => {
    await withScratch(async ({ cache, scratch }) => {
      const left = join(cache, 'scratch', `${process.pid}-killed`);
      mkdirSync(left);
      for (const folder of [left, scratch]) utimesSync(folder, 0, 0);
      await use('a');
      expect([left, scratch].map(existsSync)).toEqual([false, true]);
    });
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
