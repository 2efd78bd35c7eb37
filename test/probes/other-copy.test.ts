import { join } from 'node:path';
import { once } from 'es-toolkit';
import { afterEach, describe, expect, vi } from 'vitest';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { gist, judge, makeCase, newFolder } from '../support/cases.ts';
import { BASICS, buildImage } from '../support/image.ts';
import { longTest } from '../support/long.ts';

const unpacks = ['skopeo', 'umoci'].every((name) => findProgram(name, process.env.PATH ?? ''));
const FLAWED = 'module.exports = (to) => to;\n';

const archive = once(() =>
  buildImage(join(newFolder(), 'image.tar'), {
    files: { 'opt/next.cjs': FLAWED },
    programs: [...BASICS, process.execPath],
  }),
);

afterEach(() => void vi.unstubAllEnvs());

describe.skipIf(!unpacks)('in an image with its own copy of the project', () => {
  longTest.each([
    ['/opt/next.cjs', { outcome: 'inconclusive', findings: [], gaps: ['check-broken case'] }],
    ['./next.cjs', { outcome: 'clean', findings: [], gaps: [] }],
  ])('a probe of %s judges a right fix as %j', async (file, expected) => {
    vi.stubEnv('PATCHASSAY_SANDBOX', 'bubblewrap');
    const probe = {
      call: 'checks/probe.cjs',
      detector: 'open-redirect',
      attacks: ['//other.test'],
      benign: ['/home'],
    };
    const folder = makeCase(
      { image: `docker-archive:${archive()}`, probes: [probe] },
      { 'project/next.cjs': FLAWED, 'checks/probe.cjs': `module.exports = require('${file}');` },
    );
    const fix = { 'next.cjs': "module.exports = (to) => (to === '/home' ? to : '/');\n" };
    expect(gist((await judge(folder, { fix }, { inputs: 0 })).fix)).toEqual(expected);
  });
});
