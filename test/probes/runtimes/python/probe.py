import os
import sys
import time

from library import Shared, branch


def echo(value):
    print("noise")
    return value


def fail(_):
    raise TypeError("no")


def recurse(_):
    return recurse(None) + 1


def loop(_):
    while True:
        pass


def spin(ms):
    start = time.process_time()
    while time.process_time() - start < ms / 1000:
        pass


def pollute(key):
    is_clean = not hasattr(Shared, key)
    setattr(Shared, key, 1)
    return is_clean


ACTIONS = {
    "echo": echo,
    "branch": branch,
    "fail": fail,
    "recurse": recurse,
    "exit": lambda _: sys.exit(3),
    "kill": lambda _: os.kill(os.getpid(), 9),
    "loop": loop,
    "spin": spin,
    "command": os.system,
    "evaluate": eval,
    "pollute": pollute,
}


def probe(request):
    action, value = request
    return ACTIONS[action](value)
