import { readFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { build } from 'esbuild';

/**
 * Replaces a compiled program with a bundle, in a few files beside it. Node takes longer to load
 * hundreds of small modules than most commands take to run. Dependencies stay outside.
 */
export async function bundle(entry) {
  const outdir = dirname(entry);
  // Modules find their data files from their own place.
  const keepPlace = ({ path }) => {
    const place = JSON.stringify(relative(outdir, path));
    const text = readFileSync(path, 'utf8');
    return { contents: text.replaceAll('import.meta.url', `new URL(${place}, import.meta.url).href`) };
  };
  await build({
    entryPoints: [entry],
    outdir,
    allowOverwrite: true,
    bundle: true,
    splitting: true,
    chunkNames: 'bundled-[name]-[hash]',
    format: 'esm',
    platform: 'node',
    packages: 'external',
    plugins: [{ name: 'keep-place', setup: ({ onLoad }) => onLoad({ filter: /\.js$/ }, keepPlace) }],
  });
}
