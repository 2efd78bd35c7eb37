import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { build } from 'esbuild';

/** Those that are slow to load, with what they need. The rest stay outside, where an update reaches them. */
const TAKEN_IN = [
  '@commander-js/extra-typings',
  'commander',
  'diff',
  'entities',
  'es-toolkit',
  'ini',
  'ipaddr.js',
  'packageurl-js',
  'parse5',
  'picomatch',
  'smol-toml',
  'yaml',
  'zod',
];
// Most of them are CommonJS, and load Node's own modules.
const REQUIRE = 'const require = process.getBuiltinModule;';

/**
 * Replaces a compiled program with a bundle, in a few files beside it. Node takes longer to load
 * hundreds of small modules than most commands take to run.
 */
export async function bundle(entry) {
  const outdir = dirname(entry);
  // Modules find their data files from their own place.
  const keepPlace = ({ path }) => {
    const place = JSON.stringify(relative(outdir, path));
    const text = readFileSync(path, 'utf8');
    return { contents: text.replaceAll('import.meta.url', `new URL(${place}, import.meta.url).href`) };
  };
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  await build({
    entryPoints: [entry],
    outdir,
    allowOverwrite: true,
    bundle: true,
    splitting: true,
    chunkNames: 'bundled-[name]-[hash]',
    format: 'esm',
    platform: 'node',
    external: Object.keys(dependencies).filter((name) => !TAKEN_IN.includes(name)),
    banner: { js: REQUIRE },
    plugins: [{ name: 'keep-place', setup: ({ onLoad }) => onLoad({ filter: /\.js$/ }, keepPlace) }],
  });

  const licenses = TAKEN_IN.map(
    (name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`,
  );
  writeFileSync(join(outdir, 'bundled-licenses.txt'), licenses.join('\n\n'));
}
