# frozen_string_literal: true

require_relative "plain"
require_relative "watch"

module Patchassay
  # The one method of a probe or a judge, with the watchers around it.
  class Probe
    MOST_FRAMES = 30

    # Not a StandardError, so that probed code does not swallow it.
    class Overdue < Exception; end

    def initialize(file, name, watch)
      @is_traced = watch.dig("crash", "isOwn")
      @watchers = Patchassay.start_watchers(watch)
      $LOAD_PATH.push(File.dirname(file))
      load(file)
      raise NameError, "#{file} has no `def #{name}`." unless TOPLEVEL_BINDING.receiver.respond_to?(name, true)

      @method = TOPLEVEL_BINDING.receiver.method(name)
      @takes_three = name == "judge" && @method.arity == 3
      @watchers.each_value(&:loaded)
    end

    # What one input did.
    def answer(input, timeout_seconds)
      @watchers.each_value(&:before)
      start = cpu_ms
      answer = attempt(input, timeout_seconds)
      spent = cpu_ms - start
      effects = @watchers.transform_values(&:after).compact
      answer[:effects] = Plain.new.convert(effects) unless effects.empty?
      answer[:cpuMs] = spent.round if spent >= 1
      with_plain_result(answer)
    end

    private

    def cpu_ms
      Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID, :float_millisecond)
    end

    def with_plain_result(answer)
      answer.key?(:result) ? answer.merge(result: Plain.new.convert(answer[:result])) : answer
    rescue StandardError => e
      answer.delete(:result)
      answer.merge(died: "limit", detail: Plain.describe(e))
    end

    def within(seconds)
      caller_thread = Thread.current
      timer = seconds && Thread.new do
        sleep(seconds)
        caller_thread.raise(Overdue)
      end
      yield
    ensure
      timer&.kill&.join
    end

    def attempt(input, timeout_seconds)
      arguments = @takes_three ? input.values_at("input", "result", "threw") : [input]
      { result: within(timeout_seconds) { @method.call(*arguments) } }
    rescue Overdue
      { died: "hang" }
    rescue SystemExit => e
      { died: "crash", detail: "it exited with #{e.status}", **trace_of(e) }
    rescue Exception => e
      { threw: Plain.describe(e), **trace_of(e) }
    end

    # In the form that crashes.ts reads in a failed test.
    def trace_of(error)
      return {} unless @is_traced

      frames = (error.backtrace || []).reject { |frame| frame.start_with?(__dir__) }.first(MOST_FRAMES)
      { trace: [Plain.describe(error), *frames.map { |frame| Plain.text(frame) }].join("\n    ") }
    end
  end
end
