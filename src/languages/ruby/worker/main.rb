# frozen_string_literal: true

# The worker for Ruby probes and judges. It runs inside the sandbox, and speaks as protocol.ts describes.
require_relative "answer"

module Patchassay
  class Worker
    FLUSH_EVERY_SECONDS = 0.005

    def initialize(requests, replies)
      @requests = IO.new(requests, "rb")
      @replies = IO.new(replies, "wb")
      [@requests, @replies].each { |channel| channel.close_on_exec = true }
      [@replies, $stdout].each { |channel| channel.sync = true }
    end

    def serve
      @briefing = Plain.parse(@requests.gets)
      @probe = load_probe
      reply(ready: true)
      @requests.each_line { |line| answer(Plain.parse(line)) }
      # Neither the probe's threads nor its `at_exit` may keep the sandbox alive.
      exit!(0)
    end

    private

    def reply(fields)
      @replies.write("#{JSON.generate(fields, max_nesting: false)}\n")
    end

    def give_up(why)
      reply(failed: why)
      exit!(1)
    end

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end

    def load_probe
      Probe.new(*@briefing["entry"].values_at("call", "name"), @briefing["watch"])
    rescue Exception => e
      $stderr.puts(e.full_message(highlight: false))
      give_up("did not load: #{Plain.describe(e)}")
    end

    def reset
      return if !@briefing["reset"] || system("sh", "-c", @briefing["reset"])

      give_up("could not be reset: `reset` exited with status #{$?.exitstatus}")
    end

    # Returns the places that ran. Tracing is slow, so it is on only where it is asked for.
    def covering(files)
      indexes = files.each_with_index.to_h
      places = {}
      tracer = TracePoint.new(:line) do |point|
        index = indexes[point.path]
        places["#{index}:#{point.lineno}:0"] = true if index
      end
      tracer.enable unless files.empty?
      yield
      tracer.disable
      places.keys
    end

    def answer(request)
      start = flushed = now
      answers = []
      covered = covering(request["cover"] ? @briefing["cover"] : []) do
        request["inputs"].each do |input|
          if answers.any? && (request["careful"] || now - flushed > FLUSH_EVERY_SECONDS)
            reply(answers: answers)
            answers = []
            flushed = now
          end
          break if (now - start) * 1000 > request["withinMs"]

          reset unless request["keepsState"]
          answers << @probe.answer(input, request["careful"] ? request["timeoutMs"] / 1000.0 : nil)
          # Code that was stopped halfway may have left anything behind. The verifier starts a new worker.
          break if answers.last[:died] == "hang"
        end
      end
      reply(answers: answers, done: true, covered: covered)
    end
  end
end

Patchassay::Worker.new(*ARGV.shift(2).map(&:to_i)).serve
