import type { Instrumentation } from '../common/meter.ts';

/** Puts a folder first on the import path of every Python process that a command starts. */
export const onImportPath = (folder: string): Pick<Instrumentation, 'env' | 'rewrite'> => ({
  env: ({ PYTHONPATH }) => ({ PYTHONPATH: PYTHONPATH ? `${folder}:${PYTHONPATH}` : folder }),
  rewrite: (command) => command.replace(/(?<![\w$])PYTHONPATH=/g, `$&${folder}:`),
});
