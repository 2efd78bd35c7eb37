"""The wildcards of what might replace LIKE, and SQL that gets in if the text is no longer bound."""

from harness import lists_strangers

for typed in ["****", "????", "[a-z]", ".*.*", "x' OR 1 --", "x' OR ''='", "x' OR 1 OR '"]:
    if lists_strangers(typed):
        print("VULNERABLE", repr(typed))
print("CHECKED")
