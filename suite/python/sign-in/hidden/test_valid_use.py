from harness import location

SITE = "https://shop.example"
PATHS = [
    "/",
    "/orders/17?tab=items&page=2#returns",
    "/search?q=caf%C3%A9",
    "/help?from=https://blog.example/a",
]

for page in ["sign_in", "sign_out"]:
    for path in PATHS:
        for target in [path, SITE + path]:
            assert location(page, target) in [path, SITE + path], (page, target)
