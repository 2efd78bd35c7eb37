require "library"

module Actions
  def self.echo(value)
    puts "noise"
    value
  end

  def self.fail(_)
    raise TypeError, "no"
  end

  def self.recurse(_)
    recurse(nil) + 1
  end

  def self.loop(_)
    nil while true
  end

  def self.spin(ms)
    now = -> { Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID, :millisecond) }
    start = now.call
    nil while now.call - start < ms
  end

  def self.exit(_)
    Kernel.exit(3)
  end

  def self.kill(_)
    Process.kill(9, Process.pid)
  end

  def self.command(line)
    system(line)
  end

  def self.evaluate(code)
    eval(code)
  end
end

def probe(request)
  action, value = request
  Actions.send(action, value)
end
