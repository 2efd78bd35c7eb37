import { join } from 'node:path';
import { afterAll, beforeAll, describe } from 'vitest';
import { ENGINE_NAMES } from '../../src/sandbox/engine/engine.ts';
import { newFolder } from '../support/cases.ts';
import { startsContainers } from '../support/engines.ts';
import { BASICS, buildImage } from '../support/image.ts';
import { PARTS } from './conformance/parts.ts';
import { openAccount } from './support/account.ts';
import { openRig, type Rig } from './support/rig.ts';

const MORE_PROGRAMS = [...'dd mkfifo perl seq setsid unshare wc yes'.split(' '), process.execPath];

for (const engine of ENGINE_NAMES) {
  const isThere = await startsContainers(engine);
  describe.skipIf(!isThere)(engine, () => {
    let rig: Rig;
    beforeAll(async () => {
      const archive = buildImage(join(newFolder(), 'image.tar'), { programs: [...BASICS, ...MORE_PROGRAMS] });
      // An engine finds its images and its daemon through the caller's home and variables.
      const account = await openAccount('the caller');
      rig = await openRig(account, { layering: 'copy', engine, archive }, process.env);
    });
    afterAll(() => void rig?.verifier.kill());
    for (const [name, part] of Object.entries(PARTS)) describe(name, () => part(() => rig));
  });
}
