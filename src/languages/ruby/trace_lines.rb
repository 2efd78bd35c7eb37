# frozen_string_literal: true

# Loaded by every Ruby process of an instrumented run. Each line is reported when it first runs, so the report is
# whole however the process ends.
reports, *files = File.read("#{__dir__}/job", encoding: "UTF-8").split("\0")
report = nil

TracePoint.new(:script_compiled) do |compiled|
  code = compiled.instruction_sequence
  file = code.absolute_path
  next if compiled.eval_script || !files.include?(file)

  report ||= File.open("#{reports}/#{Process.pid}-#{Random.new.rand(2**32)}.rb.lcov", "ab")
  seen = {}
  TracePoint.new(:line) do |point|
    seen[point.lineno] ||= report.syswrite("SF:#{file}\nDA:#{point.lineno},1\nend_of_record\n")
  end.enable(target: code)
rescue ArgumentError
  # The file has no line that runs.
end.enable
