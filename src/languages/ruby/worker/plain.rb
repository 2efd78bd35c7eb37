# frozen_string_literal: true

require_relative "bundle"
require "json"

module Patchassay
  # Results and errors as JSON.
  class Plain
    MOST_CHARACTERS = 2**20
    DEEPEST = 100
    LONGEST_ERROR = 500
    # Larger integers lose digits in the verifier's JSON.
    LARGEST_INTEGER = 2**53
    # Its group is half of a surrogate pair, which no Ruby string can hold.
    ESCAPE = /\\\\|\\ud[89ab]\h\h\\ud[c-f]\h\h|(\\ud[89a-f]\h\h)/i.freeze
    OWN_TEXT = Kernel.instance_method(:method)

    def self.parse(line)
      whole = line.force_encoding("UTF-8").gsub(ESCAPE) { |escape| Regexp.last_match(1) ? "\\ufffd" : escape }
      JSON.parse(whole, max_nesting: false)
    end

    # Bytes that are no UTF-8 are read as Latin-1.
    def self.text(string)
      copy = String.new(string, encoding: "UTF-8")
      copy.valid_encoding? ? copy : copy.encode("UTF-8", "ISO-8859-1")
    end

    # Later lines quote source code, and an object's address differs in every run.
    def self.describe(error)
      "#{error.class}: #{text(error.message.to_s)[/.*/].gsub(/:0x\h{8,}/, "")}"[0, LONGEST_ERROR]
    rescue StandardError
      error.class.to_s
    end

    def initialize
      @room = MOST_CHARACTERS
    end

    # Raises RangeError past the size limit.
    def convert(value, parents = [])
      @room -= String === value ? value.size + 2 : 8
      raise RangeError, "The result is larger than 1 MiB." if @room.negative?

      case value
      when nil, true, false then value
      when String, Symbol then Plain.text(value.to_s)
      when Integer then value.abs < LARGEST_INTEGER ? value : format("%#x", value)
      when Float then value.finite? ? value : value.to_s
      else
        is_nested = parents.size >= DEEPEST || parents.any? { |parent| parent.equal?(value) }
        is_nested ? "[nested]" : convert_object(value, [*parents, value])
      end
    end

    private

    def convert_object(value, parents)
      case value
      when Hash, Struct then value.each_pair.to_h { |key, item| [Plain.text(key.to_s), convert(item, parents)] }
      when Array, Enumerator then value.each_with_object([]) { |item, list| list << convert(item, parents) }
      else
        # The default text of an object is its address.
        return convert(value.to_s, parents) unless OWN_TEXT.bind(value).call(:to_s).owner == Kernel
        return convert(value.to_a, parents) if Enumerable === value

        value.instance_variables.to_h { |name| [name[1..], convert(value.instance_variable_get(name), parents)] }
      end
    end
  end
end
