import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { PARTS } from './conformance/parts.ts';
import { isOutOfReach, openAccount, USERS } from './support/account.ts';
import { openRig, type Rig } from './support/rig.ts';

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
