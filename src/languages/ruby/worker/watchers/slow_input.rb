# frozen_string_literal: true

module Patchassay
  # Tells where an input spends its time, when the verifier asks for that with `profiles`.
  class Profiler < Watcher
    WATCHERS["slow-input"] = self

    INTERVAL_SECONDS = 0.005
    MOST_FRAMES = 30
    # A running pattern cannot be asked for its source, so it goes by how its line spells it.
    PATTERN = %r{\b[A-Z][A-Z\d_]+\b|/(?:[^/\\]|\\.)+/}.freeze

    def initialize(options)
      super()
      @profiles = options["profiles"]
      @sources = Hash.new { |known, file| known[file] = File.file?(file) ? File.binread(file).lines : [] }
    end

    def before
      return unless @profiles

      samples = @samples = []
      probed = Thread.current
      @sampler = Thread.new do
        samples << probed.backtrace_locations(0, MOST_FRAMES) while sleep(INTERVAL_SECONDS)
      end
    end

    def after
      return unless @profiles

      @sampler.kill.join
      frames, = @samples.group_by { |sample| sample.first.to_s }.values.max_by(&:size)
      return unless frames

      line = @sources[frames.first.path][frames.first.lineno - 1].to_s
      { patterns: line.scan(PATTERN), stack: frames.filter_map { |frame| method_at(frame) }.uniq }
    end

    private

    # Nil for a method that is written in C, which has its caller's file and no `def` there.
    def method_at(frame)
      definition = /\bdef (\w+\.)?#{Regexp.escape(frame.base_label)}(?![\w?!])/
      index = @sources[frame.path].first(frame.lineno).rindex { |text| definition.match?(Plain.text(text)) }
      index && { name: frame.base_label, file: frame.path, line: index + 1 }
    end
  end
end
