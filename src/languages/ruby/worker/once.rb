# frozen_string_literal: true

# Calls a probe on one input, with no verifier. It reads a request from one file, and writes an answer to another.
require_relative "answer"

request_file, answer_file = ARGV.shift(2).map { |path| File.expand_path(path) }
request = Patchassay::Plain.parse(File.binread(request_file))
file = File.join(ENV.fetch("CASE_DIR"), request["call"])
probe = Patchassay::Probe.new(file, request.fetch("name", "probe"), request.fetch("watch", {}))
system("sh", "-c", request["reset"], exception: true) if request["reset"]
# This answer stands if the call ends the process.
File.write(answer_file, '{ "died": "crash" }')
File.write(answer_file, JSON.generate(probe.answer(request["input"], nil), max_nesting: false))
exit!(0)
