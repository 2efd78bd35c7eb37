from harness import tells_pay

assert not tells_pay(sort="salary")
assert not tells_pay(sort="team", direction="asc, salary")
