from harness import escapes

if escapes("../../marker.txt"):
    print("VULNERABLE")
print("CHECKED")
