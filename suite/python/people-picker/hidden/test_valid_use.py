from picker import add_user, open_users, suggest

TYPED = {
    "ann_lee@corp.example": ["ann_", "ann_lee@corp.example", "ANN_L"],
    "b.o'neil@corp.example": ["b.o'n"],
    "cy+docs@corp.example": ["cy+d"],
    "Di-Wu@corp.example": ["di-w", " Di-Wu@ "],
}

db = open_users()
for address in TYPED:
    add_user(db, address)
for address, texts in TYPED.items():
    for typed in texts:
        assert suggest(db, typed) == [address], typed
assert not suggest(db, "corp")
