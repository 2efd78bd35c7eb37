from harness import reaches_bob
from tickets import add_ticket, close_tickets, find_tickets, open_desk

assert not reaches_bob("close_tickets", subject="x' OR '1'='1")

db = open_desk()
number = add_ticket(db, "ann", "can't log in")
assert [ticket["id"] for ticket in find_tickets(db, "ann", subject="can't log in")] == [number]
assert close_tickets(db, "ann", "can't log in") == 1
