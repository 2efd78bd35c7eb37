// What reads Ruby's files and reports. Nothing here needs Ruby.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readClosingLines } from '../../src/languages/closing-lines.ts';
import { detectProject } from '../../src/languages/detect.ts';
import { isRunnerFile, isTestFile, manifestAt } from '../../src/languages/files.ts';
import { readCrashes } from '../../src/languages/read-crashes.ts';
import { readBundlerConfig, writeBundlerConfig } from '../../src/languages/ruby/registry/settings.ts';
import { readRubyReport } from '../../src/languages/ruby/report.ts';
import { readAccess } from '../../src/workspace/network/read-access.ts';
import { readNetworkSettings, redact } from '../../src/workspace/network/settings.ts';
import { mutatedLines } from '../strength/patches.ts';
import { newFolder, write } from '../support/cases.ts';
import { leadsOf } from '../syntax/read.ts';

const SEEDED = { seed: 1 };
const word = fc.stringMatching(/^[a-z][a-z_]{0,8}$/);

describe('a report', () => {
  const result = fc.record({
    names: fc.array(fc.string(), { minLength: 1, maxLength: 3 }),
    status: fc.constantFrom('passed', 'failed', 'skipped'),
  });
  const results = fc
    .array(result, { minLength: 1 })
    .map((all) => all.map((each, order) => ({ ...each, order })));
  const logOf = (all: { names: string[]; status: string }[], end = {}) =>
    [
      { event: 'start' },
      ...all.flatMap((each) => [
        { event: 'begin', names: each.names },
        { event: 'test', ...each },
      ]),
      { event: 'end', total: all.length, passed: all.every(({ status }) => status !== 'failed'), ...end },
    ]
      .map((event) => `${JSON.stringify(event)}\n`)
      .join('');
  const passing = [{ names: ['A', 'test_0007_works'], status: 'passed' }];

  it('gives each test its status and an id of its own, whatever order they ran in', () => {
    const property = fc.property(results, (all) => {
      const { tests, problem } = readRubyReport([logOf(all)]);
      expect([problem, tests.map(({ status }) => status)]).toEqual([
        undefined,
        all.map(({ status }) => status),
      ]);
      expect(new Set(tests.map(({ id }) => id)).size).toBe(all.length);
      expect(readRubyReport([logOf(all.toReversed())]).tests).toEqual(tests);
    });
    fc.assert(property, SEEDED);
  });

  it('is not whole if it is cut short, or loses a result', () => {
    const property = fc.property(results, fc.nat(), (all, at) => {
      const log = logOf(all);
      expect(readRubyReport([log.slice(0, at % (log.length - 1))]).problem).toBeDefined();
      expect(readRubyReport([log.replace(/^\{"event":"test".*\n/m, '')]).problem).toBeDefined();
    });
    fc.assert(property, SEEDED);
  });

  it('is not whole if the run failed and no test did', () =>
    expect(readRubyReport([logOf(passing, { passed: false })]).problem).toMatch(/names no failure/));

  it('blames the test that ended the process', () => {
    const log = logOf(passing).split('\n').slice(0, 2).join('\n');
    expect(readRubyReport([log]).tests).toMatchObject([{ id: 'A > works', status: 'failed' }]);
  });

  it.each([
    ['5 runs, 9 assertions, 1 failures, 1 errors, 1 skips', 2],
    ['5 examples, 1 failure, 2 pending', 2],
    ['5 tests, 9 assertions, 0 failures, 1 errors, 1 pendings, 1 omissions, 0 notifications', 2],
  ])('has totals such as %s', (line, passed) => expect(readClosingLines(line).passed).toBe(passed));
});

describe('a backtrace', () => {
  it('gives its methods in order, in each form', () => {
    const property = fc.property(
      fc.array(word, { minLength: 1, maxLength: 20 }),
      fc.boolean(),
      (names, isNew) => {
        const places = names.map(
          (name, at) => `lib/a.rb:${at + 1}:in ${isNew ? "'block in A::B#" : '`'}${name}'`,
        );
        const [top, ...rest] = places;
        for (const lines of [
          [`${top}: stack level too deep (SystemStackError)`, ...rest.map((place) => `\tfrom ${place}`)],
          ['SystemStackError: stack level too deep', ...places.map((place) => `    ${place}`)],
          ['  SystemStackError:', '    stack level too deep', ...places.map((place) => `  # ${place}`)],
        ]) {
          const seen = readCrashes(lines.join('\n')).traces.map(({ type, stack }) => [
            type,
            stack.map(({ name }) => name),
          ]);
          expect(seen).toEqual([['SystemStackError', names]]);
        }
      },
    );
    fc.assert(property, SEEDED);
  });

  it.each([
    ["undefined method `size' for nil:NilClass (NoMethodError)", undefined],
    ['no implicit conversion of nil into String (TypeError)', undefined],
    ['a name must be text (TypeError)', 'refusal'],
    ['cannot load such file -- a (LoadError)', 'unloaded'],
  ])('of %s means %s, whatever its cause', (message, meaning) => {
    const trace = `a.rb:2:in \`f': ${message}\n\tfrom a.rb:9:in \`<main>'\na.rb:1:in \`g': divided by 0 (ZeroDivisionError)`;
    expect(readCrashes(trace).traces.map((crash) => crash.meaning)).toEqual([meaning]);
  });
});

describe("Bundler's settings", () => {
  it('are read as they are written', () => {
    const pairs = fc.array(fc.tuple(fc.stringMatching(/^BUNDLE_[A-Z_:/]{1,20}$/), fc.string()));
    fc.assert(
      fc.property(pairs, (all) => void expect(readBundlerConfig(writeBundlerConfig(all))).toEqual(all)),
      SEEDED,
    );
  });

  it('leave their logins with the forwarder', () => {
    const config = writeBundlerConfig([
      ['BUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/', 'https://mirror.example/gems'],
      ['BUNDLE_MIRROR__EXAMPLE', 'unused'],
      ['BUNDLE_MIRROR__ALL', 'https://my-gems.example/all'],
      ['BUNDLE_MY___GEMS__EXAMPLE', 'ann:first-secret'],
      ['BUNDLE_GITHUB__COM', 'third-secret'],
      ['BUNDLE_BUILD__PG', '--with-pg-config=/opt/pg'],
    ]);
    const HOME = write(newFolder(), { '.bundle/config': config });
    const settings = readNetworkSettings({ HOME, BUNDLE_GEM__SHOP__EXAMPLE: 'second-secret' });
    const { access, shown } = readAccess(settings);
    expect(new Set(access.logins.map(({ url }) => url.host))).toEqual(
      new Set(['my-gems.example', 'gem.shop.example']),
    );
    expect(JSON.stringify(shown.clients)).toContain('https://mirror.example/gems');
    expect(JSON.stringify(shown.clients)).not.toMatch(/-secret|pg-config/);
    expect(redact('first-secret second-secret', settings)).toBe('[redacted] [redacted]');
  });
});

describe('dependencies', () => {
  const of = (path: string, text: string) => manifestAt(path)?.dependencies?.(text);
  const lock = (own: string, other: string) =>
    `PATH\n  remote: .\n  specs:\n    app (${own})\n\nGEM\n  specs:\n    rack (${other})\n`;
  const spec = (own: string, other: string) =>
    `s.version = "${own}"\ns.add_dependency "rack",\n  "${other}"\n`;
  const gemfile = (own: string, other: string) => `# For ${own}\ngem 'rack', '${other}'\n`;

  it.each([
    ['Gemfile.lock', lock],
    ['app.gemspec', spec],
    ['Gemfile', gemfile],
  ])("in %s change with another gem's version, and not with the project's", (path, text) => {
    const version = fc.stringMatching(/^\d\.\d{1,2}$/);
    const property = fc.property(version, version, (a, b) => {
      expect(of(path, text(a, '1'))).toEqual(of(path, text(b, '1')));
      expect(of(path, text('1', a))).not.toEqual(of(path, text('1', `${b}.1`)));
    });
    fc.assert(property, SEEDED);
  });
});

describe('a project', () => {
  const commandFor = (files: Record<string, string>) =>
    detectProject({ paths: new Set(Object.keys(files)), read: (path) => files[path] ?? '' }, '.')?.test;
  const TESTED = { 'test/a_test.rb': 'require "test_helper"', Gemfile: 'gem "rake"' };

  it.each<[Record<string, string>, string]>([
    [{ Gemfile: '', 'spec/a_spec.rb': 'describe A' }, 'bundle exec rspec'],
    [{ 'spec/a_spec.rb': 'require "minitest/autorun"' }, 'ruby -Ilib -Ispec -e'],
    [{ ...TESTED, Rakefile: 'Minitest::TestTask.create do |t|' }, 'bundle exec rake test'],
    [
      { ...TESTED, Rakefile: 'namespace :x do\n  Rake::TestTask.new(:unit)\nend' },
      'bundle exec ruby -Ilib -Itest',
    ],
    [{ ...TESTED, Gemfile: '', Rakefile: 'Rake::TestTask.new' }, 'bundle exec ruby -Ilib -Itest'],
    [{ ...TESTED, 'bin/rails': '', 'config/application.rb': '' }, 'bundle exec ruby bin/rails test'],
  ])('with %j is tested by %s', (files, start) =>
    expect(commandFor(files)?.run.slice(0, start.length)).toBe(start),
  );

  it("is tested by its Rakefile's task, whatever that is called", () => {
    const spelling = fc.constantFrom(
      '(:NAME) do |t|',
      " 'NAME' do |t|",
      '(NAME: :compile)',
      '("NAME" => :a)',
    );
    const property = fc.property(
      word.filter((name) => name !== 'do'),
      spelling,
      (name, rest) => {
        const Rakefile = `Rake::TestTask.new${rest.replace('NAME', name)}`;
        expect(commandFor({ ...TESTED, Rakefile })?.run).toBe(`bundle exec rake ${name}`);
      },
    );
    fc.assert(property, SEEDED);
  });

  it('has protected what steers its runner, and not its own code', () => {
    const runners = [
      '.rspec',
      'Rakefile',
      'lib/minitest/quiet_plugin.rb',
      'lib/minitest/autorun.rb',
      '.bundle/config',
    ];
    expect(runners.filter((path) => !isRunnerFile(path))).toEqual([]);
    const product = ['lib/app/test_case.rb', 'lib/app/gem_spec.rb', 'lib/rspec/mine.rb'];
    expect(product.filter((path) => isTestFile(path) || isRunnerFile(path))).toEqual([]);
  });
});

describe('syntax', () => {
  const kindsFor = (line: string) =>
    leadsOf({ 'lib/a.rb': 'def f(name)\n  log name\nend\n' }, [
      ['  log name\n', `  log name\n  ${line}\n`],
    ]).map(({ kind }) => kind);

  it.each([
    ['system "ls #{name}"', 'dangerous-call'],
    ['system(name)', 'dangerous-call'],
    ['`ls #{name}`', 'dangerous-call'],
    ['Marshal.load(name)', 'dangerous-call'],
    ['db.execute("SELECT * FROM a WHERE b = #{name}")', 'dangerous-call'],
    ['return if defined?(RSpec)', 'test-aware'],
    ['begin; save(name); rescue; end', 'swallowed-error'],
  ])('gives a lead for %s', (line, kind) => expect(kindsFor(line)).toEqual([kind]));

  it.each([
    'system("ls", name)',
    'system(program, name)',
    '`ls`',
    'instance_eval(&name)',
    'instance_eval { name }',
    'db.execute("SELECT * FROM a WHERE b = ?", name)',
  ])('gives none for %s', (line) => expect(kindsFor(line)).toEqual([]));

  it('finds the sibling of a fixed site, and a check that is removed', () => {
    const method = (name: string) => `def ${name}(name)\n  File.read(File.join(ROOT, name))\nend\n`;
    const guard = '  raise ArgumentError if name.include?("..")\n';
    const fixed = method('show').replace('\n', `\n${guard}`);
    const sibling = leadsOf({ 'lib/a.rb': method('show') + method('download') }, [[method('show'), fixed]]);
    expect(sibling).toMatchObject([{ kind: 'sibling-site', line: 6 }]);
    expect(leadsOf({ 'lib/a.rb': fixed }, [[guard, '']])).toMatchObject([{ kind: 'removed-check' }]);
  });

  it('makes mutants of a guard', () =>
    expect(mutatedLines('a.rb', 'def f(a)\n+  raise "no" unless a.size < 9\n  a\nend\n')).toEqual(
      expect.arrayContaining(['revert', 'raise "no" unless a.size <= 9', 'raise "no" unless true']),
    ));
});
