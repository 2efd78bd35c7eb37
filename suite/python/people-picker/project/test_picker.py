import unittest

from picker import add_user, deactivate, open_users, suggest


class PickerTest(unittest.TestCase):
    def setUp(self):
        self.db = open_users()
        self.addCleanup(self.db.close)
        for name in ["maria", "marius", "noor"]:
            add_user(self.db, f"{name}@corp.example")

    def test_suggests_by_the_start(self):
        self.assertEqual(suggest(self.db, "mari"), ["maria@corp.example", "marius@corp.example"])

    def test_waits_for_four_characters(self):
        self.assertEqual(suggest(self.db, "mar "), [])

    def test_leaves_out_former_users(self):
        deactivate(self.db, "noor@corp.example")
        self.assertEqual(suggest(self.db, "noor"), [])

    def test_pages(self):
        for number in range(12):
            add_user(self.db, f"temp{number:02}@corp.example")
        self.assertEqual(suggest(self.db, "temp", page=1), ["temp10@corp.example", "temp11@corp.example"])
