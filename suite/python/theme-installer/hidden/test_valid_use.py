import os

from harness import archive
from themes import install_theme

FILES = {"theme.json": "{}", "js/lib/slider..min.js": "a", "fonts/Café Sans (bold).woff": "b", "img/": ""}

os.makedirs("site/themes")
for name, start in [("plain", ""), ("dotted", "./")]:
    for version in ["1", "2"]:
        files = {start + path: text for path, text in {**FILES, "VERSION": version}.items()}
        assert install_theme(archive(files), "site/themes", name) == {}
        assert os.path.isdir(f"site/themes/{name}/img")
        for path, text in files.items():
            if text:
                with open(f"site/themes/{name}/{path}") as file:
                    assert file.read() == text, path
