# frozen_string_literal: true

module Patchassay
  # As in marker.ts.
  MARKER = "patchassay_marker"
  WATCHERS = {}

  # Sees effects that no result shows. `watchers/NAME.rb` lists one in WATCHERS, which is made before the probe loads.
  class Watcher
    # The probe has been loaded, and no input has run yet.
    def loaded; end

    # An input is about to run.
    def before; end

    # What the input did, or nil. It must undo that, so that the next input starts clean.
    def after; end

    private

    # Gives the block the arguments of each call of these methods, before the call.
    def listen(owner, *names, &listener)
      wrapper = Module.new do
        names.each do |name|
          define_method(name) do |*arguments, &block|
            begin
              listener.call(arguments, self)
            rescue StandardError
              # Arguments that we cannot read get the method's own error.
            end
            super(*arguments, &block)
          end
          ruby2_keywords(name)
          private(name) if owner.private_method_defined?(name)
        end
      end
      owner.prepend(wrapper)
    end

    # Kernel's functions are called on it, or with no receiver.
    def listen_to_kernel(*names, &listener)
      [Object, Kernel.singleton_class].each { |owner| listen(owner, *names, &listener) }
    end

    # Gives the block each command that starts: one line for a shell, or a program and its arguments.
    def listen_to_commands
      note = lambda do |arguments, _receiver|
        yield(arguments.grep_v(Hash).map { |word| word.is_a?(Array) ? word.first.to_s : word.to_s })
      end
      listen_to_kernel(:system, :spawn, :exec, :`, &note)
      listen(Process.singleton_class, :spawn, :exec, &note)
      listen(IO.singleton_class, :popen) { |arguments, _| note.call([arguments.grep_v(Hash).first].flatten(1), nil) }
      # To these, a name that starts with a bar is a command.
      piped = proc do |(name), receiver|
        yield([name[1..]]) if name.is_a?(String) && name.start_with?("|") && !receiver.equal?(File)
      end
      listen_to_kernel(:open, &piped)
      listen(IO.singleton_class, :read, :binread, :readlines, :foreach, :write, :binwrite, &piped)
    end
  end

  def self.start_watchers(wanted)
    wanted.each_key do |name|
      file = File.join(__dir__, "watchers", "#{name.tr("-", "_")}.rb")
      require(file) if File.exist?(file)
    end
    WATCHERS.to_h { |name, watcher| [name, watcher.new(wanted[name])] }
  end
end
