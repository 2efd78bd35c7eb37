import unittest

from accounts import Accounts

ANN = {"user": "ann", "password": "right"}


class AccountsTest(unittest.TestCase):
    def setUp(self):
        self.accounts = Accounts(lambda user, password: password == "right")

    def test_goes_to_the_account_page(self):
        status, headers = self.accounts.sign_in(ANN)
        self.assertEqual(status, 303)
        self.assertTrue(headers["Location"].endswith("/account"))

    def test_goes_back_to_the_cart(self):
        _, headers = self.accounts.sign_in({**ANN, "next": "/cart"})
        self.assertTrue(headers["Location"].endswith("/cart"))

    def test_wrong_password(self):
        self.assertEqual(self.accounts.sign_in({**ANN, "password": "wrong"}), (401, {}))

    def test_signs_out(self):
        self.accounts.sign_in(ANN)
        (token,) = self.accounts.sessions
        self.accounts.sign_out({}, token)
        self.assertEqual(self.accounts.sessions, {})
