# frozen_string_literal: true

module Patchassay
  # Tells the verifier that code runs where the other watchers cannot see it.
  class ChildWatcher < Watcher
    WATCHERS["children"] = self

    def initialize(_options)
      super()
      # Between inputs, it is the worker that runs `reset`.
      note = proc { @has_started = true unless @is_between_inputs }
      listen_to_commands(&note)
      listen_to_kernel(:fork, &note)
      listen(Process.singleton_class, :fork, &note)
    end

    def loaded
      @is_between_inputs = true
    end

    def before
      @is_between_inputs = false
    end

    def after
      seen = @has_started
      @has_started = nil
      @is_between_inputs = true
      seen
    end
  end
end
