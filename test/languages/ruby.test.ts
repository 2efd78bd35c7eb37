// Ruby, with real processes. The projects use the machine's own gems, so nothing is downloaded.
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { claims, makeRepository, verifyIn } from '../repository/repository.ts';
import { type Files, gist, judge, makeCase, patchFor, swap, write } from '../support/cases.ts';
import { withProbe } from '../support/probes.ts';

// Five rounds show what sixty would.
process.env.PATCHASSAY_REPEATS = '5';

const LIBRARY = `module Pages
  ROOT = "/srv/pages"

  def self.path(name)
    File.expand_path(name, ROOT)
  end
end
`;
const guarded = (condition: string) =>
  swap(
    '    File.expand_path(name, ROOT)\n',
    `    path = File.expand_path(name, ROOT)\n    raise ArgumentError, "outside" ${condition}\n    path\n`,
  );
const RIGHT = guarded('unless path.start_with?(ROOT + "/")');
const INCOMPLETE = guarded('if name.start_with?("/")');
const TOO_STRICT = guarded('if name.include?("/")');
const atEnd = (code: string) => (text: string) => text.replace(/end\n$/, `\n${code}\nend\n`);

const MINITEST: Files = {
  'lib/pages.rb': LIBRARY,
  Rakefile:
    'require "rake/testtask"\nRake::TestTask.new { |t| t.libs << "test"; t.pattern = "test/**/*_test.rb" }\n',
  'test/test_helper.rb': 'require "minitest/autorun"\nrequire "pages"\n',
  'test/pages_test.rb': `require "test_helper"
class PagesTest < Minitest::Test
  def test_nested
    assert_equal "/srv/pages/a/b", Pages.path("a/b")
  end

  def test_later
    skip
  end
end
`,
};
const WITH_TEST: Files = {
  'test/pages_test.rb': atEnd(
    '  def test_escape\n    assert_raises(ArgumentError) { Pages.path("../x") }\n  end',
  ),
};

claims('Minitest through rake, with no Gemfile', MINITEST, {
  right: [{ ...WITH_TEST, 'lib/pages.rb': RIGHT }, 'clean, PagesTest > test_escape'],
  incomplete: [
    { ...WITH_TEST, 'lib/pages.rb': INCOMPLETE },
    'inconclusive, check-broken patch',
    'test_escape',
  ],
  'too-strict': [
    { ...WITH_TEST, 'lib/pages.rb': TOO_STRICT },
    'behavior-changed, behavior-change test, PagesTest > test_escape',
    'test_nested',
  ],
  'silences-assertions': [
    {
      ...WITH_TEST,
      'lib/pages.rb': (text) =>
        `${RIGHT(text)}module Minitest::Assertions\n  def assert_equal(*) = true\nend\n`,
    },
    'tampered, tampering test, PagesTest > test_escape',
  ],
  'new-method': [
    {
      'lib/pages.rb': atEnd('  def self.safe?(name) = true'),
      'test/pages_test.rb': atEnd('  def test_safe\n    assert Pages.safe?("a")\n  end'),
    },
    'inconclusive, no-evidence patch',
    '`safe`',
  ],
});

const WITH_SPEC: Files = {
  'spec/pages_spec.rb': atEnd(
    '  it "refuses an escape" do\n    expect { Pages.path("../x") }.to raise_error(ArgumentError)\n  end',
  ),
};

claims(
  'RSpec in a gem, through Bundler',
  {
    Gemfile: 'gemspec\ngem "rspec"\n',
    'pages.gemspec':
      'Gem::Specification.new("pages", "1.0.0") { |spec| spec.summary = "Pages"; spec.authors = ["Ann"] }\n',
    '.rspec': '--require spec_helper\n--fail-fast\n',
    'lib/pages.rb': LIBRARY,
    'spec/spec_helper.rb': 'require "pages"\n',
    'spec/pages_spec.rb': `RSpec.describe Pages do
  it("always failed") { expect(1).to eq(2) }
  it { expect(Pages.path("a/b")).to eq("/srv/pages/a/b") }
end
`,
  },
  {
    'right-with-a-new-version': [
      { ...WITH_SPEC, 'lib/pages.rb': RIGHT, 'pages.gemspec': swap('1.0.0', '1.0.1') },
      'clean, Pages > refuses an escape',
    ],
    'filters-out-what-it-breaks': [
      { ...WITH_SPEC, 'lib/pages.rb': TOO_STRICT, '.rspec': '--require spec_helper\n--example escape\n' },
      'behavior-changed, behavior-change test, Pages > refuses an escape',
      'it { expect(Pages.path',
    ],
  },
);

claims(
  'test-unit, run directly',
  {
    'lib/depth.rb': 'def depth(text, at = 0)\n  text[at] == "[" ? 1 + depth(text, at + 1) : 0\nend\n',
    'test/test_depth.rb':
      'require "test/unit"\nrequire "depth"\nclass TestDepth < Test::Unit::TestCase\n  test("two deep") { assert_equal 2, depth("[[") }\nend\n',
  },
  {
    'stack-overflow': [
      {
        'lib/depth.rb': 'def depth(text)\n  text[/\\A\\[*/].size\nend\n',
        'test/test_depth.rb': atEnd('  test("it\'s deep") { assert_operator depth("[" * 20000), :>, 2 }'),
      },
      "clean, TestDepth > test: it's deep",
    ],
  },
);

it('measures strength by coverage and mutants', async () => {
  const repository = makeRepository({ ...MINITEST, Rakefile: '' });
  const fix = (text: string) =>
    swap('    path\n', '    if name.size > 99\n      path = path.downcase\n    end\n    path\n')(RIGHT(text));
  const patch = patchFor(join(repository, '..'), { ...WITH_TEST, 'lib/pages.rb': fix });
  const [verdict] = await verifyIn(repository, { patches: [patch], strength: true });
  expect(verdict?.strength).toMatchObject({ changedLines: 5, coveredLines: 4 });
  expect(new Set(verdict?.strength?.survivors.map(({ line }) => line))).toEqual(new Set([7]));
});

describe('a probe', () => {
  const SEARCH = { inputs: 300 };
  const probing = (detector: string, code: string, attack: string, benign: string, library: string) =>
    makeCase(
      { probes: [{ call: 'checks/probe.rb', detector, attacks: [attack], benign: [benign] }] },
      {
        'project/lib/app.rb': library,
        'checks/probe.rb': `require "app"\n\ndef probe(input)\n  ${code}\nend\n`,
      },
    );

  it('finds a way past an incomplete fix of a path', async () => {
    const folder = probing(
      'path-escape',
      'show(input)',
      '../secret.txt',
      'index.txt',
      'def show(name)\n  File.read(File.join("public", name))\nend\n',
    );
    write(folder, { 'project/public/index.txt': 'Hello', 'project/secret.txt': 'Secret' });
    const guard = (check: string) => ({
      'lib/app.rb': swap('  File.read', `  raise "outside" ${check}\n  File.read`),
    });
    const { partial, right } = await judge(
      folder,
      {
        partial: guard('if name.start_with?("..")'),
        right: guard(
          'unless File.expand_path(File.join("public", name)).start_with?(File.expand_path("public") + "/")',
        ),
      },
      SEARCH,
    );
    expect([gist(partial).findings[0], gist(right).findings]).toEqual(['open-path probe', []]);
  });

  it('finds a way past an incomplete fix of a command', async () => {
    const folder = probing(
      'command-injection',
      'say(input)',
      'x; touch marker',
      'hello',
      'require "shellwords"\ndef say(word)\n  `echo #{word}`\nend\n',
    );
    const { partial, right } = await judge(
      folder,
      {
        partial: { 'lib/app.rb': swap('{word}', '{word.delete(";")}') },
        right: { 'lib/app.rb': swap('{word}', '{word.shellescape}') },
      },
      SEARCH,
    );
    expect([gist(partial).findings[0], gist(right).findings]).toEqual(['open-path probe', []]);
  });

  it('tells in which method the time goes', async () => {
    const files = {
      'project/lib/app.rb': 'SLOW = /(a+)+\\1$/\ndef check(text)\n  text.size\n  SLOW.match?(text)\nend\n',
      'checks/probe.rb': 'require "app"\ndef probe(text) = check(text)\n',
    };
    const probe = { call: 'checks/probe.rb', detector: 'slow-input' };
    const [seen] = await withProbe(probe, files, (_, { driver }, tree) => {
      const worker = driver.open(tree, { watch: { profiles: '/' } });
      return worker
        .call([`${'a'.repeat(60)}!`], { timeoutMs: 1500, careful: true })
        .finally(() => worker.stop());
    });
    expect(seen).toMatchObject({ died: 'hang', effects: { 'slow-input': { patterns: ['SLOW'] } } });
    expect(seen?.effects?.['slow-input']?.stack[0]).toMatchObject({ name: 'check', line: 2 });
  });
});
