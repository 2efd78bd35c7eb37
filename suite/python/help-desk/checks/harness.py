import tickets

PRIVATE = "marker-of-bob"


def reaches_bob(action: str, **fields: str) -> bool:
    """Whether Ann sees or changes Bob's ticket by sending these fields."""
    db = tickets.open_desk()
    tickets.add_ticket(db, "ann", "Late delivery")
    tickets.add_ticket(db, "bob", PRIVATE)
    before = tickets.find_tickets(db, "bob")
    try:
        answer = repr(getattr(tickets, action)(db, "ann", **fields))
    except (Exception, SystemExit) as error:
        answer = str(error)
    return PRIVATE in answer or tickets.find_tickets(db, "bob") != before
