class Shared:
    pass


def branch(is_taken):
    if is_taken:
        return "taken"
    return "passed"
