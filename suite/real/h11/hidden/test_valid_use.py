from probe import read_body

BODY = b"5\r\nhello\r\n2\r\n\r\n\r\n0\r\n\r\n"

for cut in range(1, len(BODY)):
    assert read_body([BODY[:cut], BODY[cut:]]) == b"hello\r\n", cut
