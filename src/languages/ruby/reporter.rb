# frozen_string_literal: true

# Loaded by every Ruby process of a test run. It writes what Minitest, RSpec and test-unit do as JSON lines, which
# report.ts reads. It requires nothing: to load even `json` would choose its version before Bundler can.
module PatchassayReporter
  FOLDER_VARIABLE = "PATCHASSAY_RUBY_RESULTS"
  FOLDER = ENV[FOLDER_VARIABLE]
  LONGEST_TEXT = 4000
  MOST_FRAMES = 30
  RUNNER_FRAME = %r{/lib/(minitest|rspec|test/unit|bundler)\b|/(bin|exe)/(rspec|bundle)\b|\A#{__FILE__}}.freeze
  LOCK = Mutex.new

  class << self
    # Tests may start runners of their own, in this process or in another. Only the outer one reports.
    def start(runner)
      return if @runner

      @runner = runner
      ENV.delete(FOLDER_VARIABLE)
      write(runner, event: "start")
    end

    def finish(runner, total:, passed:)
      return unless runner.equal?(@runner)

      write(runner, event: "end", total: total, passed: passed)
      @runner = nil
      ENV[FOLDER_VARIABLE] = FOLDER
    end

    def write(runner, fields)
      return unless runner.equal?(@runner)

      line = fields.map { |key, value| "\"#{key}\":#{json(value)}" }.join(",")
      LOCK.synchronize { @log.syswrite("{#{line}}\n") }
    end

    # Before any test can put something else in place of `File`.
    def open_log
      return if @log

      begin
        Dir.mkdir(FOLDER)
      rescue Errno::EEXIST
        # Another process made it.
      end
      @log = File.open("#{FOLDER}/#{Process.pid}.jsonl", "ab")
    end

    def describe(error, message = error.message)
      frames = (error.backtrace || []).grep_v(RUNNER_FRAME)
      ["#{error.class}: #{text(message)[0, 1000]}", *frames.first(MOST_FRAMES).map { |frame| text(frame) }].join("\n    ")
    end

    private

    def text(value)
      value.to_s.dup.force_encoding("UTF-8").scrub
    end

    def json(value)
      case value
      when nil then "null"
      when true, false, Integer then value.to_s
      when Array then "[#{value.map { |each| json(each) }.join(",")}]"
      else "\"#{text(value)[0, LONGEST_TEXT].gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) }}\""
      end
    end
  end

  # Plugins replace the reporters inside this one, but keep it.
  module ForMinitest
    def start(*)
      PatchassayReporter.start(self)
      super
    end

    def prerecord(group, name)
      PatchassayReporter.write(self, event: "begin", names: [group.name, name])
      super
    end

    def record(result)
      failures = result.failures.map do |failure|
        PatchassayReporter.describe(failure.is_a?(::Minitest::UnexpectedError) ? failure.error : failure)
      end
      status = result.skipped? ? "skipped" : result.passed? ? "passed" : "failed"
      group = result.respond_to?(:klass) ? result.klass : result.class.name
      file, line = result.source_location if result.respond_to?(:source_location)
      PatchassayReporter.write(
        self, event: "test", names: [group, result.name], status: status, file: file, order: line, failures: failures
      )
      super
    end

    def report(*)
      super
    ensure
      counter = reporters.find { |each| each.is_a?(::Minitest::StatisticsReporter) }
      PatchassayReporter.finish(self, total: counter&.count, passed: passed? ? true : false)
    end
  end

  module ForRSpec
    # An example with no description gets one from its last matcher, which differs by how far it ran.
    def self.names_of(example)
      metadata = example.metadata
      title = metadata[:description_args].empty? ? source_of(metadata) : example.description
      [*example.example_group.parent_groups.reverse.map(&:description), title]
    end

    def self.source_of(metadata)
      @lines ||= {}
      lines = @lines[metadata[:absolute_file_path]] ||= IO.binread(metadata[:absolute_file_path]).lines
      lines.fetch(metadata[:line_number] - 1).strip
    rescue StandardError
      "it { }"
    end

    def start(*)
      PatchassayReporter.start(self)
      super
    end

    def example_started(example)
      @patchassay_names = ForRSpec.names_of(example)
      PatchassayReporter.write(self, event: "begin", names: @patchassay_names)
      super
    end

    { example_passed: "passed", example_failed: "failed", example_pending: "skipped" }.each do |name, status|
      define_method(name) do |example|
        error = example.execution_result.exception
        errors = error.respond_to?(:all_exceptions) ? error.all_exceptions : [error].compact
        PatchassayReporter.write(
          self,
          event: "test", names: @patchassay_names, status: status, file: example.metadata[:rerun_file_path],
          order: example.metadata[:scoped_id], failures: errors.map { |each| PatchassayReporter.describe(each) }
        )
        super(example)
      end
    end

    # A file that does not load fails before the run starts.
    def notify_non_example_exception(error, context)
      PatchassayReporter.start(self)
      PatchassayReporter.write(self, event: "error", names: [context], failures: [PatchassayReporter.describe(error)])
      super
    end

    def finish(*)
      super
    ensure
      passed = failed_examples.empty? && !::RSpec.world.non_example_failure
      PatchassayReporter.finish(self, total: examples.size, passed: passed)
    end
  end

  module ForTestUnit
    def self.listen(runner)
      unit = ::Test::Unit
      faults = nil
      runner.add_listener(unit::TestCase::STARTED_OBJECT) do |test|
        faults = []
        PatchassayReporter.write(runner, event: "begin", names: [test.class.name, test.local_name])
      end
      runner.add_listener(unit::TestResult::FAULT) do |fault|
        next faults << fault if faults
        next unless failure?(fault)

        PatchassayReporter.write(runner, event: "error", names: [fault.test_name], failures: [describe(fault)])
      end
      runner.add_listener(unit::TestCase::FINISHED_OBJECT) do |test|
        PatchassayReporter.write(runner, result_of(test, faults || []))
        faults = nil
      end
    end

    def self.failure?(fault)
      fault.is_a?(::Test::Unit::Failure) || fault.is_a?(::Test::Unit::Error)
    end

    def self.describe(fault)
      return PatchassayReporter.describe(fault.exception) if fault.is_a?(::Test::Unit::Error)

      ["Test::Unit::AssertionFailedError: #{fault.message}".b, *fault.location.map(&:b)].join("\n    ")
    end

    def self.result_of(test, faults)
      failures = faults.select { |fault| failure?(fault) }.map { |fault| describe(fault) }
      is_skipped = faults.any? { |fault| !fault.is_a?(::Test::Unit::Notification) }
      status = failures.any? ? "failed" : is_skipped ? "skipped" : "passed"
      { event: "test", names: [test.class.name, test.local_name], status: status, failures: failures }
    end

    def run(*)
      PatchassayReporter.start(self)
      ForTestUnit.listen(self)
      super.tap { |result| PatchassayReporter.finish(self, total: result.run_count, passed: result.passed?) }
    end
  end

  HOOKS = {
    "Minitest::CompositeReporter" => ForMinitest,
    "RSpec::Core::Reporter" => ForRSpec,
    "Test::Unit::UI::TestRunnerMediator" => ForTestUnit
  }.freeze
  NAME = Module.instance_method(:name)

  if FOLDER
    TracePoint.new(:class) do |point|
      hook = HOOKS[NAME.bind(point.self).call]
      next unless hook

      open_log
      point.self.prepend(hook)
    end.enable
  end
end
