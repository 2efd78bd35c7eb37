import unittest

from tickets import add_ticket, close_tickets, find_tickets, open_desk


class TicketsTest(unittest.TestCase):
    def setUp(self):
        self.db = open_desk()
        self.addCleanup(self.db.close)
        add_ticket(self.db, "ann", "Late delivery")
        add_ticket(self.db, "ann", "Wrong size")
        add_ticket(self.db, "bob", "Late delivery")

    def numbers(self, customer, **filters):
        return [ticket["id"] for ticket in find_tickets(self.db, customer, **filters)]

    def test_lists_a_customers_tickets(self):
        self.assertEqual(self.numbers("ann"), [1, 2])

    def test_filters_by_subject(self):
        self.assertEqual(self.numbers("ann", subject="Late delivery"), [1])

    def test_closes_by_subject(self):
        self.assertEqual(close_tickets(self.db, "ann", "Late delivery"), 1)
        self.assertEqual(self.numbers("ann", status="closed"), [1])
        self.assertEqual(self.numbers("bob", status="open"), [3])
