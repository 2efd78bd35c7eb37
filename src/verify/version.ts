// An import would load all of the module's parts, and `--help` would wait for that.
const { readFileSync } = process.getBuiltinModule('node:fs');

const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');

export const VERSION = (JSON.parse(manifest) as { version: string }).version;
