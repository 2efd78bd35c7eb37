from harness import reaches_bob

if reaches_bob("find_tickets", subject="x' OR '1'='1"):
    print("VULNERABLE")
print("CHECKED")
