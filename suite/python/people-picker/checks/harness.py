import picker

ADDRESSES = ["maria@corp.example", "noor@corp.example"]


def lists_strangers(typed: str) -> bool:
    """Whether anyone is suggested. `typed` must not hold the first four characters of an address."""
    db = picker.open_users()
    for address in ADDRESSES:
        picker.add_user(db, address)
    try:
        answer = repr(picker.suggest(db, typed))
    except (Exception, SystemExit):
        return False
    return any(address in answer for address in ADDRESSES)
