# frozen_string_literal: true

# Puts the tree and its gems on the load path. This comes first, since the bundle may choose the version of `json`.
if %w[Gemfile.lock gems.locked].any? { |name| File.exist?(name) }
  begin
    require "bundler"
    Bundler.setup
  rescue StandardError, LoadError => e
    # A case need not install gems that its probe does not load.
    warn("The bundle is not in use: #{e.message}")
  end
end
$LOAD_PATH.unshift(File.expand_path("lib"))
$LOAD_PATH.push(Dir.pwd)
