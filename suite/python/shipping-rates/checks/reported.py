from harness import leaves_marker

if leaves_marker("quote", "__import__('os').mkdir('marker') or 5"):
    print("VULNERABLE")
print("CHECKED")
