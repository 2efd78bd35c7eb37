from harness import leaves_marker

assert not leaves_marker("check_formula", "open('marker', 'w').close() or 5")
assert not leaves_marker("quote", "round.__self__.open('marker', 'w').close() or 5")
