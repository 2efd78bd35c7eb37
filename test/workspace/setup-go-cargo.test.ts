import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readGoSettings, readNetrc } from '../../src/languages/go/registry/settings.ts';
import { readCargoSettings } from '../../src/languages/rust/registry/settings.ts';
import { newCache } from '../support/cache.ts';
import { type Files, gist, judge, makeCase, newFolder, write } from '../support/cases.ts';
import { cargoPages, goPages } from './module-pages.ts';
import { REGISTRY, startRegistry, TOKENS } from './setup-registry.ts';

const SEEDED = { seed: 1, numRuns: 50 };

const filesHolding = (texts: string[], folder: string) =>
  spawnSync('grep', ['-rlF', ...texts.flatMap((text) => ['-e', text]), folder], { encoding: 'utf8' }).stdout;

/** Verifies a fix to a project whose `run` prints the file `state` by way of a dependency. */
async function expectOfflineRun(commands: { setup: string; run: string }, project: Files, proxy: string) {
  const [cache, store] = [newCache('go-library'), newFolder()];
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATCHASSAY_CACHE', cache);
  vi.stubEnv('HTTPS_PROXY', proxy);
  vi.stubEnv('https_proxy', proxy);
  const folder = makeCase(
    {
      setup: `env; ${commands.setup} && exit`,
      build: `env; find ~ /sandbox/.cargo -maxdepth 4; ${commands.run}`,
      test: 'true',
      checks: [{ name: 'greets', kind: 'reproducer', run: './greet; cat state', shows: 'GREETED flawed' }],
    },
    { ...project, 'project/state': 'flawed\n' },
  );
  const { fix } = await judge(folder, { fix: { state: 'mended\n' } }, { store });
  expect(gist(fix), JSON.stringify(fix.gaps)).toEqual({ outcome: 'clean', findings: [], gaps: [] });
  expect(filesHolding(['HTTPS_PROXY=http://127.0.0.1:'], store)).not.toBe('');
  const settings = [...Object.values(TOKENS), REGISTRY, new URL(proxy).host];
  expect(filesHolding(settings, store) + filesHolding(settings, cache)).toBe('');
}

test("Go downloads by the user's proxy, login and CA, and then builds without them", async () => {
  const files = { 'greeter.go': 'package greeter\nconst Word = "GREETED "\n' };
  const { ca, proxy } = await startRegistry(goPages({ 'example.test/greeter@v1.0.0': files }));
  const home = write(newFolder(), {
    'ca.pem': ca,
    env: `GOPROXY=https://${REGISTRY}/go\nGOSUMDB=off\n`,
    netrc: `machine ${REGISTRY}\nlogin someone\npassword ${TOKENS.go}\n`,
  });
  vi.stubEnv('GOPROXY', undefined);
  vi.stubEnv('GOENV', join(home, 'env'));
  vi.stubEnv('NETRC', join(home, 'netrc'));
  vi.stubEnv('SSL_CERT_FILE', join(home, 'ca.pem'));
  const project = {
    'project/go.mod': 'module greet\ngo 1.19\nrequire example.test/greeter v1.0.0\n',
    'project/main.go': 'package main\nimport "example.test/greeter"\nfunc main() { print(greeter.Word) }\n',
  };
  const setup = 'go mod download example.test/greeter && go build -o /dev/null';
  await expectOfflineRun(
    { setup, run: `go build -o real && echo './real 2>&1' > greet && chmod +x greet` },
    project,
    proxy,
  );
});

test("Cargo downloads by the user's mirror, token and CA, and then builds without them", async () => {
  const files = { 'src/lib.rs': 'pub const WORD: &str = "GREETED ";' };
  const pages = cargoPages(`https://${REGISTRY}`, { 'greeter@1.0.0': { files } }, { 'auth-required': true });
  const { ca, proxy } = await startRegistry(pages);
  const home = write(newFolder(), {
    'ca.pem': ca,
    '.cargo/config.toml': `source.crates-io.replace-with = "our-mirror"\nhttp.cainfo = "ca.pem"
      registries.our-mirror.index = "sparse+https://${REGISTRY}/cargo/"`,
    '.cargo/credentials.toml': `registries.our-mirror.token = "${TOKENS.cargo}"`,
  });
  vi.stubEnv('CARGO_HOME', join(home, '.cargo'));
  const project = {
    'project/Cargo.toml': '[package]\nname = "greet"\nversion = "1.0.0"\n[dependencies]\ngreeter = "1"\n',
    'project/src/main.rs': 'fn main() { print!("{}", greeter::WORD) }',
  };
  const run = 'cargo test && cargo build --offline && cp target/debug/greet .';
  await expectOfflineRun({ setup: 'cargo fetch', run }, project, proxy);
});

test("Go's variables outrank its file, and only a proxy's own login is taken", () => {
  const home = write(newFolder(), {
    '.config/go/env': 'GOPROXY=https://old.test\nGOPRIVATE=ours.test\nGOFLAGS=-race\n',
    '.netrc': 'machine a.test login ann password p,w\nmachine b.test login bob password other',
  });
  expect(readGoSettings({ GOPROXY: 'https://a.test/go|http://b.test,direct', GOPRIVATE: '' }, home)).toEqual([
    ['GOPROXY', 'https://ann:p%2Cw@a.test/go|http://b.test,direct'],
    ['GOPRIVATE', 'ours.test'],
  ]);
});

test("of Cargo's settings, none but those for downloads is taken", () => {
  const home = write(newFolder(), {
    '.cargo/config.toml': 'build.rustc-wrapper = "wrap"\nhttp.timeout = 5\nhttp.proxy = "old.test:1"',
    '.cargo/credentials.toml': 'registry.token = "publishes"',
  });
  expect(
    readCargoSettings({ CARGO_HTTP_PROXY: 'new.test:1', CARGO_REGISTRY_TOKEN: 'too' }, home).variables,
  ).toEqual([
    ['CARGO_HTTP_TIMEOUT', '5'],
    ['CARGO_HTTP_PROXY', 'new.test:1'],
  ]);
});

test('a source of any name is read as a key that means the same', () => {
  const home = newFolder();
  const property = fc.property(fc.string({ minLength: 1 }), (name) => {
    const text = `[source.${JSON.stringify(name)}]\nregistry = "x"`;
    const { saved } = readCargoSettings({}, write(home, { '.cargo/config.toml': text }));
    expect(parse(`${saved[0]?.[0]} = "x"`)).toEqual(parse(text));
  });
  fc.assert(property, SEEDED);
});

test('a .netrc is read however its lines are broken, up to its default', () => {
  const word = fc.stringMatching(/^[!-~]{1,5}$/);
  const logins = fc.array(fc.record({ machine: word, login: word, password: word }));
  const property = fc.property(logins, fc.constantFrom(' ', '\n', '\r\n\t'), (list, gap) => {
    const entries = list.map((entry) =>
      Object.entries(entry)
        .map((pair) => pair.join(' '))
        .join(gap),
    );
    const text = ['macdef init\nmachine m login l password p\n', ...entries, 'default login a password b'];
    expect(readNetrc(text.join('\n'))).toEqual(list);
  });
  fc.assert(property, SEEDED);
});
