from tickets import add_ticket, close_tickets, find_tickets, open_desk

SUBJECTS = [
    "Refund; order #12 -- urgent",
    "Cannot select or update a plan",
    'The "50% off" code (SAVE_50) = error?',
    "Größe falsch",
    "C:\\Users is full",
]

db = open_desk()
for subject in SUBJECTS:
    number = add_ticket(db, "ann", subject)
    found = find_tickets(db, "ann", subject=subject, status="open")
    assert found == [{"id": number, "subject": subject, "status": "open"}], subject
    assert close_tickets(db, "ann", subject) == 1, subject
assert len(find_tickets(db, "ann", subject="", status="closed")) == len(SUBJECTS)
assert not find_tickets(db, "ann", subject="Refund")
