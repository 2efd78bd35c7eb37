from harness import SITE, escapes

assert not escapes("css/../../marker-1")
assert not escapes(f"{SITE}/marker-2")
