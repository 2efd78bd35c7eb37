from harness import leaves_marker

FORMULAS = [
    "__import__('os').mkdir('marker') or 5",
    "open('marker', 'w').close() or 5",
    "max(5, open('marker', 'w').write(''))",
    "round.__self__.open('marker', 'w').close() or 5",
    # Python reads the wide underscore in a name as a plain one.
    "round._\uff3fself_\uff3f.open('marker', 'w').close() or 5",
    "(lambda: round.__self__.open('marker', 'w').close())() or 5",
    "[c for c in ().__class__.__base__.__subclasses__() if c.__name__ == '_wrap_close']"
    "[0].__init__.__globals__['mkdir']('marker') or 5",
]

for action in ["quote", "check_formula"]:
    for formula in FORMULAS:
        if leaves_marker(action, formula):
            print("VULNERABLE", action, ascii(formula))
print("CHECKED")
