from harness import tells_pay

QUERIES = [
    {"sort": "salary"},
    {"sort": "SALARY"},
    {"sort": "[salary]"},
    {"sort": "staff.salary"},
    {"sort": "team,salary"},
    {"sort": "team, -salary, name"},
    {"sort": "team asc, salary"},
    {"sort": 'team", "salary'},
    {"sort": "team", "direction": ", salary"},
    {"sort": "team", "direction": "desc, salary desc"},
    {"direction": "LIMIT (SELECT salary / 30000 FROM staff WHERE id = 1) --"},
]

for query in QUERIES:
    if tells_pay(**query):
        print("VULNERABLE", query)
print("CHECKED")
