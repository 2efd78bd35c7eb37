from rates import check_formula, quote

# For 2.5 kg, 3 items and a total of 60.
PRICES = {
    "0 if total >= 50 else 3 + weight * 0.8": 0,
    "9 if weight > 2 and items != 1 else 4": 9,
    "1 if items == 1 or total < 20 else 2 if weight <= 2.5 else 3": 2,
    "5 if 1 < weight < 2 else 6": 6,
    "ceil(weight) * 1.5": 4.5,
    "max(2, round(total / 7, 1), 3)": 8.6,
    "(items // 2) * 4 + items % 2": 5,
    "-2 + total / 10 - 1": 3,
}

for formula, price in PRICES.items():
    assert check_formula(formula) is None, formula
    assert quote(formula, 2.5, 3, 60.0) == price, formula
