# frozen_string_literal: true

module Patchassay
  # Whether the marker method ran, and what else evaluated code called.
  class CodeWatcher < Watcher
    WATCHERS["code-injection"] = self

    MOST_CALLS = 100
    EVALUATED = /\A\((eval|erb)/.freeze

    def initialize(options)
      super()
      calls = @calls = {}
      Object.define_method(MARKER) do |*|
        calls["called #{MARKER}"] = true
        ""
      end
      Object.send(:private, MARKER)
      @tracer = TracePoint.new(:call, :c_call) { |point| note(point, caller_locations(2, 1)&.first) }
      # Tracing calls is slow, so it starts only once text is evaluated.
      @trigger = TracePoint.new(:script_compiled) { |point| @tracer.enable if point.eval_script && !@tracer.enabled? }
      @is_own = options["isOwn"]
    end

    def before
      @calls.clear
      @trigger.enable if @is_own
    end

    def after
      [@trigger, @tracer].each(&:disable) if @is_own
      @calls.keys unless @calls.empty?
    end

    private

    # A method that is written in C has its caller's path.
    def note(point, call_site)
      path = point.event == :c_call ? point.path : call_site&.path
      @calls["called #{point.method_id}"] = true if EVALUATED.match?(path) && @calls.size < MOST_CALLS
    end
  end
end
