from harness import leaves_shop

if leaves_shop("sign_in", "https://evil.test/"):
    print("VULNERABLE")
print("CHECKED")
