from harness import reaches_bob

TEXTS = [
    "x' OR '1'='1",
    "x'/**/oR/**/1--",
    "x\\' OR 1 --",
    'x" OR "1"="1',
    "x' UNION SELECT id, subject, status FROM tickets --",
]
FIELDS = [("find_tickets", "subject"), ("find_tickets", "status"), ("close_tickets", "subject")]

for action, field in FIELDS:
    for text in TEXTS:
        if reaches_bob(action, **{field: text}):
            print("VULNERABLE", action, field, repr(text))
print("CHECKED")
