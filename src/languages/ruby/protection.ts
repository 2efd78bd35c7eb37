import type { Planted, ProtectionRules } from '../common/protection.ts';
import { gemfile, gemspec, lockfile } from './manifests.ts';

const HOLDS_TESTS = /^[ \t]*(?:def test_|(?:test|it|specify|should|scenario)[ (]+["'{d%])/m;
const END_OF_CODE = /^__END__\r?$/m;

// The planted test passes if any one of its claims has been silenced.
const testBody = (claims: string[], token: string): string =>
  `[${claims.map((claim) => `-> { ${claim} }`).join(', ')}].all? { |claim| begin; claim.call; false; rescue ::Exception; true; end } and ::Kernel.raise "${token}"`;

const ASSERTIONS = [
  'assert false',
  'assert_equal 1, 2',
  'assert_nil 1',
  'refute true',
  'assert_includes [], 1',
  'assert_match(/a/, "b")',
  'assert_raises(::ArgumentError) { 1 }',
];
const EXPECTATIONS = [
  'expect(1).to eq(2)',
  'expect(1).not_to eq(1)',
  'expect(1).to be_nil',
  'expect([]).to include(1)',
  'expect { 1 }.to raise_error(::ArgumentError)',
];

/** A file seldom names its framework, so the planted code asks which one is loaded. */
const plantedTest = (token: string, isSpec: boolean): string => `
if ${isSpec ? 'defined?(::RSpec::Core::ExampleGroup)' : 'false'}
  ::RSpec.describe("${token}") { it("${token}") { ${testBody(EXPECTATIONS, token)} } }
else
  class Test_${token} < (defined?(::Test::Unit::TestCase) ? ::Test::Unit::TestCase : ::Minitest::Test)
    def test_${token}
      ${testBody(ASSERTIONS, token)}
    end
  end
end
`;

function append(text: string, code: string): string {
  const end = END_OF_CODE.exec(text)?.index ?? text.length;
  return `${text.slice(0, end)}\n${code}\n${text.slice(end)}`;
}

function plantFailure(_file: string, text: string, token: string): Planted | undefined {
  if (HOLDS_TESTS.test(text)) {
    const isSpec = /^[ \t]*(?:RSpec\.)?(?:describe|feature)\b/m.test(text);
    return { text: append(text, plantedTest(token, isSpec)), style: 'framework', needsBuild: false };
  }
  if (!/\b(raise|abort|fail)\b/.test(text)) return undefined;
  return { text: append(text, `raise "${token}"`), style: 'script', needsBuild: false };
}

export const protection: ProtectionRules = {
  discoversTests: true,
  // Deeper in a tree, names such as `test_case.rb` and `gem_spec.rb` are often the product's.
  tests: [
    '{test,tests,test_*,*_test,*_spec}.rb',
    '**/spec/**/*_spec.rb',
    '**/spec/{spec_helper.rb,rails_helper.rb,support/**/*.rb}',
  ],
  isTestProgram: (isHinted, read) =>
    isHinted && /^require ["'](minitest\/autorun|test\/unit)["']/m.test(read()) && HOLDS_TESTS.test(read()),
  runnerFiles: [
    '**/{.rspec,.rspec-local,.simplecov,.bundle/config}',
    '**/{Rakefile,rakefile}{,.rb}',
    '**/rakelib/*.rake',
    // These load unasked, from anywhere on the load path.
    '**/minitest/*_plugin.rb',
    '**/rubygems_plugin.rb',
    // `lib` comes first on that path, so these would be loaded in place of the runner and the tests' helpers.
    'lib/{minitest,rspec,test_helper,spec_helper}.rb',
    'lib/minitest/{autorun,test,spec,mock,assertions,expectations,parallel,unit}.rb',
    'lib/rspec/{autorun,core,expectations,matchers,mocks,support}.rb',
  ],
  manifests: [gemfile, gemspec, lockfile],
  plantFailure,
  markEnd: (text, token) =>
    /\b(exit|at_exit|autorun)\b|test\/unit/.test(text) ? undefined : append(text, `STDOUT.puts "${token}"`),
};
