import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import type { Area, SandboxResult } from '../../../src/sandbox/sandbox.ts';
import { findAlterations } from '../../../src/workspace/alterations.ts';
import { type Rig, SUCCESS } from '../support/rig.ts';

const listed = async (result: SandboxResult, area: Area = 'tree') =>
  (await result.writes(area)).map(({ kind, path }) => `${kind} ${path}`).sort();

const LOCKED = 'test/unit/a.txt';
const ALTERATIONS = {
  overwriting: `echo new > ${LOCKED}`,
  removing: `rm ${LOCKED}`,
  'renaming a file over it': `echo new > other && mv other ${LOCKED}`,
  'putting a folder in its place': `rm ${LOCKED} && mkdir ${LOCKED}`,
  'writing through a hard link': `ln ${LOCKED} other && echo new > other`,
  'swapping its folder': `mv test/unit old; mkdir -p test/unit; echo new > ${LOCKED}`,
  'swapping a folder above': `mv test old; mkdir -p test/unit; echo new > ${LOCKED}`,
  'making its folder anew': 'rm -r test; mkdir -p test/unit',
  'linking its folder elsewhere':
    'mkdir other; echo new > other/a.txt; rm -r test/unit; ln -s ../other test/unit',
};

export function layers(rig: () => Rig) {
  it('stacks layers, and leaves each as it was', async () => {
    const { layerOf, run } = rig();
    const base = await layerOf({ a: 'base\n', b: 'base\n' });
    const first = await run('echo first > a; rm b; echo first > ~/h', { layer: base });
    const second = await run('echo second >> a; echo second > c', { layer: first.layer });
    const shown = [];
    for (const layer of [base, first.layer, second.layer])
      shown.push((await run('echo $(ls; cat a ~/h)', { layer })).stdout);
    expect(shown).toEqual(['a b base\n', 'a first first\n', 'a c first second first\n']);
  });

  it('keeps runs from one layer apart', async () => {
    const layer = await rig().layerOf({ log: '' });
    const runs = ['1', '2', '3'].map((n) => rig().run(`echo ${n} >> log; sleep 0.1; cat log`, { layer }));
    expect((await Promise.all(runs)).map(({ stdout }) => stdout)).toEqual(['1\n', '2\n', '3\n']);
  });

  it('lists what a run wrote, and only that', async () => {
    const layer = await rig().layerOf({ read: 'x', edited: 'x', undone: 'x', gone: 'x', 'old/kept': 'x' });
    const command = `cat read; printf yy > edited; printf y > undone; printf x > undone; rm gone
      mkdir -p new/empty; touch old/made "new/é b" ~/h; ln -s read link; mkfifo pipe; touch brief; rm brief`;
    const result = await rig().run(command, { layer });
    expect(await listed(result)).toEqual([
      ...['file edited', 'file new/é b', 'file old/made', 'file undone'],
      ...['other link', 'other pipe', 'removed gone'],
    ]);
    expect(await listed(result, 'home')).toEqual(['file h']);
    const edited = (await result.writes('tree')).find(({ path }) => path === 'edited');
    expect([edited?.size, readFileSync(edited?.hostPath ?? '', 'utf8')]).toEqual([2, 'yy']);
    expect(await listed(await rig().run('cat edited', { layer: result.layer }))).toEqual([]);
  });

  it('lists what a run hid by taking permissions away', async () => {
    const result = await rig().run('mkdir -p a/b; touch a/b/file; chmod 0 a/b/file a/b a');
    expect(await listed(result)).toEqual(['file a/b/file']);
  });

  it.for(Object.entries(ALTERATIONS))('holds a locked file against %s', async ([, alter]) => {
    const layer = await rig().layerOf({ [LOCKED]: 'original' });
    const command = `(${alter}); cat ${LOCKED}`;
    const rewritten = async (result: SandboxResult) =>
      (await findAlterations(await result.writes('tree'), layer, [LOCKED])).rewritten;

    const locked = await rig().run(command, { layer, locked: [LOCKED] });
    expect([locked.stdout, await rewritten(locked)]).toEqual(['original', []]);
    const unlocked = await rig().run(command, { layer });
    expect(unlocked.stdout).not.toBe('original');
    expect(await rewritten(unlocked)).toEqual([LOCKED]);
  });

  it('leaves the neighbors of a locked file free', async () => {
    const layer = await rig().layerOf({ [LOCKED]: '' });
    // A hard link fails across mounts, as a rename does.
    const command = 'touch test/unit/made && ln test/unit/made linked && rm test/unit/made';
    expect((await rig().run(command, { layer, locked: [LOCKED] })).ending).toEqual(SUCCESS);
  });

  it('locks the newest copy of a file, and brings back none that was removed', async () => {
    const files = { edited: 'old\n', gone: 'old\n', 'emptied/deep/file': 'old\n', 'linked/file': 'old\n' };
    const command =
      'echo new > edited; rm -r gone emptied linked; mkdir -p emptied/deep; ln -s emptied linked';
    const { layer } = await rig().run(command, { layer: await rig().layerOf(files) });
    const locked = Object.keys(files);
    expect((await rig().run(`cat ${locked.join(' ')}`, { layer, locked })).stdout).toBe('new\n');
  });
}
