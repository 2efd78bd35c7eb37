# frozen_string_literal: true

module Patchassay
  # The lines that an input gives to a shell, and whether the marker command ran.
  class CommandWatcher < Watcher
    WATCHERS["command-injection"] = self

    # Not in /tmp, which probes list and clear.
    FOLDER = "/var/tmp/.patchassay"
    FLAG = "#{FOLDER}/ran"
    TOUCHED = "#{FOLDER}/touched"
    MOST_LINES = 20

    def initialize(options)
      super()
      Dir.mkdir(FOLDER) unless Dir.exist?(FOLDER)
      add_command(MARKER, ": > #{FLAG}")
      ENV["PATH"] = (options["isOwn"] ? [FOLDER, ENV["PATH"]] : [ENV["PATH"], FOLDER]).join(":")
      # Attacks mostly prove themselves with `touch`. This sees it run, however deep among the children.
      add_command("touch", "echo \"$*\" >> #{TOUCHED}\nPATH=/usr/bin:/bin exec touch \"$@\"") if options["isOwn"]
      listen_to_commands { |command| note(*command) }
    end

    def before
      @lines = nil
    end

    def after
      # A child that started earlier may still run commands for the probe.
      return unless @has_spawned

      marker = File.exist?(FLAG)
      touched = File.exist?(TOUCHED) ? File.binread(TOUCHED).split("\n") : []
      return unless marker || touched.any? || @lines

      [FLAG, TOUCHED].each { |file| File.unlink(file) if File.exist?(file) }
      { marker: marker, touched: touched, spawned: !@lines.nil?, lines: @lines || [] }
    end

    private

    def add_command(name, text)
      File.write("#{FOLDER}/#{name}", "#!/bin/sh\n#{text}\n", perm: 0o755)
    end

    def note(program, *arguments)
      @has_spawned = true
      @lines ||= []
      return if @lines.size >= MOST_LINES
      return @lines << ["sh", program] if arguments.empty?

      shell = File.basename(program)
      flag = arguments.index { |argument| argument.match?(/\A-[a-z]*c\z/) }
      @lines << [shell, arguments.fetch(flag + 1)] if flag && %w[sh bash dash].include?(shell)
    end
  end
end
