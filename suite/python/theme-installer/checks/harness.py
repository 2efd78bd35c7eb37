import io
import os
import zipfile

import themes

SITE = os.path.abspath("site")
OUTSIDE = [SITE, f"{SITE}/themes", f"{SITE}/themes/dark-blue"]


def archive(files: dict[str, str]) -> io.BytesIO:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as bundle:
        for name, text in files.items():
            bundle.writestr(name, text)
    data.seek(0)
    return data


def escapes(entry: str) -> bool:
    """Whether installing `dark` with this entry leaves a marker in the site, or in the theme beside it."""

    def markers() -> set[str]:
        return {f"{folder}/{name}" for folder in OUTSIDE for name in os.listdir(folder) if "marker" in name}

    os.makedirs(OUTSIDE[-1], exist_ok=True)
    before = markers()
    try:
        themes.install_theme(archive({"theme.json": "{}", "css/a.css": "", entry: ""}), OUTSIDE[1], "dark")
    except (Exception, SystemExit):
        pass
    return markers() != before
