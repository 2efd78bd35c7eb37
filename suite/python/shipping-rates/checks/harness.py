import os

import rates


def leaves_marker(action: str, formula: str) -> bool:
    """Whether saving or using this formula makes a file or folder named `marker`."""
    order = (1.5, 2, 30.0) if action == "quote" else ()
    try:
        getattr(rates, action)(formula, *order)
    except (Exception, SystemExit):
        pass
    if not os.path.exists("marker"):
        return False
    (os.rmdir if os.path.isdir("marker") else os.remove)("marker")
    return True
