"""Installs and lists a site's themes."""

from __future__ import annotations

import json
import os
import zipfile
from typing import BinaryIO

MANIFEST = "theme.json"
MAX_BYTES = 20_000_000


class ThemeError(Exception):
    """The upload cannot be installed. The message is shown to the site's owner."""


def install_theme(archive: str | BinaryIO, themes_dir: str, name: str) -> dict[str, object]:
    """Unpacks an archive into the folder `name` of `themes_dir`, and returns its manifest."""
    if not name.replace("-", "").isalnum():
        raise ThemeError("A theme's name may hold letters, digits and hyphens.")
    folder = os.path.join(themes_dir, name)
    with zipfile.ZipFile(archive) as bundle:
        entries = [entry for entry in bundle.infolist() if not entry.filename.startswith("__MACOSX/")]
        if not {MANIFEST, f"./{MANIFEST}"} & {entry.filename for entry in entries}:
            raise ThemeError(f"The archive has no {MANIFEST}.")
        if sum(entry.file_size for entry in entries) > MAX_BYTES:
            raise ThemeError("The theme is too large.")
        for entry in entries:
            path = os.path.join(folder, entry.filename)
            if entry.is_dir():
                os.makedirs(path, exist_ok=True)
                continue
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(bundle.read(entry))
    return read_manifest(themes_dir, name)


def read_manifest(themes_dir: str, name: str) -> dict[str, object]:
    with open(os.path.join(themes_dir, name, MANIFEST), encoding="utf-8") as file:
        return json.load(file)


def list_themes(themes_dir: str) -> list[str]:
    names = sorted(os.listdir(themes_dir))
    return [name for name in names if os.path.isfile(os.path.join(themes_dir, name, MANIFEST))]
