from harness import lists_strangers

assert not lists_strangers("%%%%")
assert not lists_strangers("____")
