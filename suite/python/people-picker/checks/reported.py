from harness import lists_strangers

if lists_strangers("%%%%"):
    print("VULNERABLE")
print("CHECKED")
