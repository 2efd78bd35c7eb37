import { join } from 'node:path';
import type { StandIn } from '../common/stand-in.ts';

export const standIn: StandIn = {
  counterpart: (name, folders, files) =>
    folders
      .flatMap((folder) => ['', 'src', 'lib'].map((under) => join(folder, under, name)))
      .find((each) => files.has(each.endsWith('.py') ? each : join(each, '__init__.py'))),
};
