import unittest

from rates import FormulaError, check_formula, quote


class RatesTest(unittest.TestCase):
    def test_flat_rate(self):
        self.assertEqual(quote("4.5", 1, 1, 10), 4.5)

    def test_by_weight(self):
        self.assertEqual(quote("3 + weight * 0.8", 2.5, 1, 10), 5.0)

    def test_with_a_cap(self):
        self.assertEqual(quote("min(items * 2, 7)", 1, 5, 10), 7.0)

    def test_a_formula_that_fails(self):
        with self.assertRaises(FormulaError):
            quote("total / 0", 1, 1, 10)

    def test_checks_before_saving(self):
        self.assertIsNone(check_formula("2 + items"))
        self.assertIsNotNone(check_formula("2 + height"))
