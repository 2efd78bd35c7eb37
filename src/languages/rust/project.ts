import { type ProjectKind, readIn } from '../common/project.ts';

export const cargoProject: ProjectKind = {
  rank: 10,
  manifests: ['Cargo.toml'],
  describe(files, folder) {
    const manifest = readIn(files, folder, 'Cargo.toml');
    const test = `cargo test${/^\[workspace\]/m.test(manifest) ? ' --workspace' : ''}`;
    return {
      tool: 'cargo',
      // Compiling here spares every later build the dependencies.
      setup: `cargo fetch && (${test} --no-run || true)`,
      build: `${test} --no-run`,
      test: { run: `${test} --no-fail-fast`, format: 'cargo' },
      // A newer compiler's warnings must not fail a crate that denies them.
      env: { RUSTFLAGS: '--cap-lints=warn', RUSTDOCFLAGS: '--cap-lints=warn' },
    };
  },
};
