from harness import SITE, escapes

ENTRIES = [
    "css/../../marker-1",
    "./../marker-2",
    f"{SITE}/marker-3",
    "../dark-blue/marker-4",
    "../marker-5/",
    "../marker-6/a.css",
    "....//marker-7",
    "..\\marker-8",
]

for entry in ENTRIES:
    if escapes(entry):
        print("VULNERABLE", repr(entry))
print("CHECKED")
