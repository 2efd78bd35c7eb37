from harness import leaves_shop

assert not leaves_shop("sign_in", "///evil.test/")
assert not leaves_shop("sign_out", "https://evil.test/")
