from harness import leaves_shop

TARGETS = [
    "https://evil.test/",
    "//evil.test/",
    "///evil.test/",
    "////evil.test/",
    "/\\evil.test/",
    "/\t/evil.test/",
    " //evil.test/",
    "http:evil.test",
    "https:///evil.test/",
    "https://shop.example.evil.test/",
    "https://evilshop.example/",
    "https://shop.example@evil.test/",
    "https://evil.test\\@shop.example/",
    "https://shop.example//evil.test/",
    ".evil.test/",
    "@evil.test/",
]

for page in ["sign_in", "sign_out"]:
    for target in TARGETS:
        if leaves_shop(page, target):
            print("VULNERABLE", page, repr(target))
print("CHECKED")
