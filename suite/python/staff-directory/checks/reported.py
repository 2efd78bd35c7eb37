from harness import tells_pay

if tells_pay(sort="(CASE WHEN salary > 60000 THEN 0 ELSE 1 END)"):
    print("VULNERABLE")
print("CHECKED")
