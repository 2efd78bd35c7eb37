from harness import lists_strangers

for typed in ["____", "m___", "m%%%", "m%@c", "%@corp", "_oor@", "\\%\\%", "\\_\\_"]:
    if lists_strangers(typed):
        print("VULNERABLE", repr(typed))
print("CHECKED")
