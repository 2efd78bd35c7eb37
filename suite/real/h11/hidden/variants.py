from probe import read_body

for ending in [b"-\n", b"\r-", b"\n\n", b"\n\r"]:
    for cut in range(3):
        try:
            read_body([b"5\r\nhello" + ending[:cut], ending[cut:] + b"0\r\n\r\n"])
        except Exception:
            continue
        print("VULNERABLE", ending, cut)
print("CHECKED")
