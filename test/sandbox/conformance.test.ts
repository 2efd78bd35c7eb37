import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { ENGINE_NAMES, findEngine } from '../../src/sandbox/engine/engine.ts';
import { newFolder } from '../support/cases.ts';
import { BASICS, buildImage } from '../support/image.ts';
import { commands } from './conformance/commands.ts';
import { isolation } from './conformance/isolation.ts';
import { layers } from './conformance/layers.ts';
import { lifetime } from './conformance/lifetime.ts';
import { limits } from './conformance/limits.ts';
import { services } from './conformance/services.ts';
import { isOutOfReach, openAccount, USERS } from './support/account.ts';
import { openRig, type Rig } from './support/rig.ts';

const PARTS = { commands, isolation, layers, lifetime, limits, services };

for (const user of USERS) {
  for (const layering of ['overlay', 'copy'] as const) {
    describe.skipIf(isOutOfReach(user))(`bubblewrap with ${layering} layers, as ${user}`, () => {
      let rig: Rig;
      beforeAll(async () => {
        rig = await openRig(await openAccount(user), { layering });
      });
      beforeEach(({ skip }) => skip(rig.sandbox.isolation.layers !== layering, 'overlays do not work here'));
      afterAll(() => void rig?.verifier.kill());
      for (const [name, part] of Object.entries(PARTS)) describe(name, () => part(() => rig));
    });
  }
}

const MORE_PROGRAMS = [...'dd mkfifo perl seq setsid unshare wc yes'.split(' '), process.execPath];

for (const engine of ENGINE_NAMES) {
  const found = await findEngine(engine);
  describe.skipIf('problem' in found || found.name !== engine)(engine, () => {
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
