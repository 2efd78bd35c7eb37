"""The lines that an input gives to a shell, and whether the marker command ran."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any

from ..watch import Watcher
from .shared import MARKER, listen

# Not in /tmp, which probes list and clear.
FOLDER = "/var/tmp/.patchassay"
FLAG = f"{FOLDER}/ran"
TOUCHED = f"{FOLDER}/touched"
MOST_LINES = 20


class CommandWatcher(Watcher):
    def __init__(self) -> None:
        self.has_spawned = False
        self.lines: list[list[str]] | None = None

    def note(self, command: Any) -> None:
        self.has_spawned = True
        self.lines = self.lines or []
        if len(self.lines) >= MOST_LINES:
            return
        file, *arguments = map(os.fsdecode, command)
        name = os.path.basename(file)
        flags = [index for index, argument in enumerate(arguments) if re.fullmatch("-[a-z]*c", argument)]
        if name in ("sh", "bash", "dash") and flags:
            self.lines.append([name, arguments[flags[0] + 1]])

    def before(self) -> None:
        self.lines = None

    def after(self) -> Any:
        # A child that started earlier may still run commands for the probe.
        if not self.has_spawned:
            return None
        marker = os.access(FLAG, os.F_OK)
        touched: list[str] = []
        with suppress(OSError), open(TOUCHED, errors="replace") as log:
            touched = log.read().splitlines()
        if not marker and not touched and self.lines is None:
            return None
        for file in (FLAG, TOUCHED):
            with suppress(OSError):
                os.unlink(file)
        return {"marker": marker, "touched": touched, "spawned": self.lines is not None, "lines": self.lines or []}


def add_command(name: str, text: str) -> None:
    with open(f"{FOLDER}/{name}", "w") as script:
        script.write(f"#!/bin/sh\n{text}\n")
    os.chmod(script.name, 0o755)


def start(options: dict[str, Any]) -> Watcher:
    os.makedirs(FOLDER, exist_ok=True)
    add_command(MARKER, f": > {FLAG}")
    path = os.environ["PATH"]
    os.environ["PATH"] = f"{FOLDER}:{path}" if options["isOwn"] else f"{path}:{FOLDER}"
    if options["isOwn"]:
        # Attacks mostly prove themselves with `touch`. This sees it run, however deep among the children.
        add_command("touch", f'echo "$*" >> {TOUCHED}\nPATH=/usr/bin:/bin exec touch "$@"')
    watcher = CommandWatcher()
    listen(
        {
            "os.system": lambda line: watcher.note(["sh", "-c", line]),
            "subprocess.Popen": lambda _file, command, _folder, _env: watcher.note(command),
        }
    )
    return watcher
