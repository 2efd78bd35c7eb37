import { join } from 'node:path';
import type { StandIn } from '../common/stand-in.ts';

export const standIn: StandIn = {
  places: /\/(node_modules|nodejs)\/(@[^/]+\/)?[^/.][^/]*$/,
  counterpart: (_name, folders, files) => folders.find((folder) => files.has(join(folder, 'package.json'))),
  dependencies: { manifest: 'package.json', folder: 'node_modules' },
};
