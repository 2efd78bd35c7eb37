def branch(is_taken)
  if is_taken
    return "taken"
  end
  return "passed"
end
