"""Which files an input really reaches. `stat` and `realpath` raise no audit event, so a fix may look first."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress
from typing import Any

from ..watch import Watcher
from .shared import MARKER, is_importing, listen

MOST_TOUCHES = 200
LONGEST_PATH = 4096
START_BYTES = 60


def resolve_really(path: str, follow: bool) -> str | None:
    """As the kernel resolves it, though the last names need not exist. None if it climbs out of a missing folder."""
    climbed, climb, _ = f"/{path}/".rpartition("/../")
    if climb and not os.path.isdir(f"{climbed}/.."[1:]):
        return None
    folder, name = os.path.split(path)
    if follow or name in ("", ".", ".."):
        return os.path.realpath(path)
    return os.path.join(os.path.realpath(folder), name)


class PathWatcher(Watcher):
    def __init__(self, plant: dict[str, str]) -> None:
        self.plant = plant
        self.touches: dict[tuple[str, str], list[Any]] | None = None
        self.created: list[str] = []
        self.is_first = True

    def note(self, action: str, given: Any, folder: int | None = None, follow: bool = True) -> None:
        if self.touches is None or len(self.touches) >= MOST_TOUCHES or isinstance(given, int):
            return
        path = os.fsdecode(given)
        if not path or len(path) > LONGEST_PATH or "\0" in path or is_importing():
            return
        if folder is not None and folder >= 0:
            path = os.path.join(os.readlink(f"/proc/self/fd/{folder}"), path)
        real = resolve_really(path, follow)
        if real is None or (action == "remove" and not os.path.lexists(real)):
            return
        if action == "write" and not os.path.lexists(real):
            self.created.append(real)
        if (action, real) in self.touches:
            return
        # Unset meanwhile, since our own use of files is audited too.
        touches, self.touches = self.touches, None
        touches[action, real] = [os.path.abspath(path)]
        with suppress(OSError):
            touches[action, real] += self.describe_read(real) if action == "read" else []
        self.touches = touches

    def describe_read(self, file: str) -> list[dict[str, str]]:
        """What is told of a file that is read. With `plant`, a missing one is made, as a copy of that of its name."""
        model = self.plant.get(os.path.basename(file))
        if model is not None and not os.path.lexists(file):
            os.makedirs(os.path.dirname(file), exist_ok=True)
            if os.path.isfile(model):
                shutil.copyfile(model, file)
            else:
                with open(file, "w") as planted:
                    planted.write(MARKER)
            self.created.append(file)
        if not os.path.isfile(file):
            return [{"start": ""}] if os.path.lexists(file) else []
        with open(file, "rb") as content:
            text = content.read(START_BYTES).decode("latin-1").strip()
        return [{"start": re.split("[^ -~]", text)[0].strip()}]

    def on_open(self, path: Any, mode: str | None, flags: int) -> None:
        # The event of `os.open` leaves out the folder that a relative name may start from.
        if mode is not None or os.path.isabs(path):
            action = "write" if flags & (os.O_WRONLY | os.O_RDWR) else "read"
            self.note(action, path, follow=not flags & (os.O_NOFOLLOW | os.O_EXCL))

    def on_move(self, action: str, source: Any, target: Any, source_folder: int, target_folder: int) -> None:
        self.note(action, source, source_folder, follow=False)
        self.note("write", target, target_folder, follow=False)

    def before(self) -> None:
        self.touches, self.created = {}, []

    def after(self) -> Any:
        touches, self.touches = self.touches or {}, None
        # A probe may lay out its files when it is first called. Folders stay, since the code may count on them.
        for file in [] if self.is_first else self.created:
            with suppress(OSError):
                os.unlink(file)
        self.is_first = False
        return [[action, real, *rest] for (action, real), rest in touches.items()] or None


def start(options: dict[str, Any]) -> Watcher:
    watcher = PathWatcher(options.get("plant", {}))
    note = watcher.note
    listen(
        {
            "open": watcher.on_open,
            "os.listdir": lambda path: note("list", path),
            "os.scandir": lambda path: note("list", path),
            "os.truncate": lambda path, _length: note("write", path),
            "os.mkdir": lambda path, _mode, folder: note("write", path, folder, follow=False),
            "os.symlink": lambda _target, path, folder: note("write", path, folder, follow=False),
            "os.remove": lambda path, folder: note("remove", path, folder, follow=False),
            "os.rmdir": lambda path, folder: note("remove", path, folder, follow=False),
            "os.rename": lambda *arguments: watcher.on_move("remove", *arguments),
            "os.link": lambda *arguments: watcher.on_move("read", *arguments),
        }
    )
    return watcher
