// Module hooks: what the case's files cannot import beside themselves is looked for from the tree.
import type { InitializeHook, ResolveHook } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

let folders = { caseFolder: '', tree: '' };

export const initialize: InitializeHook<typeof folders> = (data) => {
  folders = data;
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  const isFromCase = context.parentURL?.startsWith(pathToFileURL(folders.caseFolder).href);
  try {
    return await next(specifier, context);
  } catch (error) {
    const parentURL = pathToFileURL(join(folders.tree, 'probe.js')).href;
    for (const name of isFromCase ? [specifier, `./${specifier}`] : []) {
      try {
        return await next(name, { ...context, parentURL });
      } catch {
        // The first error names the probe's own line.
      }
    }
    throw error;
  }
};
