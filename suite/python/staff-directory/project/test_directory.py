import unittest

from directory import hire, list_staff, open_directory


class DirectoryTest(unittest.TestCase):
    def setUp(self):
        self.db = open_directory()
        self.addCleanup(self.db.close)
        hire(self.db, "Cy", "sales", "Oslo", "2019-03-01", 52000)
        hire(self.db, "Ann", "sales", "Lima", "2021-07-15", 71000)
        hire(self.db, "Bob", "design", "Pune", "2020-01-06", 64000)

    def names(self, **query):
        return [person["name"] for person in list_staff(self.db, **query)]

    def test_sorts_by_name_at_first(self):
        self.assertEqual(self.names(), ["Ann", "Bob", "Cy"])

    def test_newest_first(self):
        self.assertEqual(self.names(sort="joined", direction="desc"), ["Ann", "Bob", "Cy"])

    def test_one_team(self):
        self.assertEqual(self.names(team="sales", sort="joined"), ["Cy", "Ann"])

    def test_columns(self):
        self.assertEqual(list(list_staff(self.db)[0]), ["name", "team", "city", "joined"])
