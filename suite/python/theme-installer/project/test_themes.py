import io
import os
import tempfile
import unittest
import zipfile

from themes import ThemeError, install_theme, list_themes


def archive(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as bundle:
        for name, text in files.items():
            bundle.writestr(name, text)
    return data


class ThemesTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.themes = folder.name

    def test_installs_a_theme(self):
        files = {"theme.json": '{"version": 2}', "css/main.css": "p {}"}
        self.assertEqual(install_theme(archive(files), self.themes, "dark"), {"version": 2})
        self.assertTrue(os.path.isfile(os.path.join(self.themes, "dark", "css", "main.css")))
        self.assertEqual(list_themes(self.themes), ["dark"])

    def test_needs_a_manifest(self):
        with self.assertRaises(ThemeError):
            install_theme(archive({"main.css": ""}), self.themes, "dark")
