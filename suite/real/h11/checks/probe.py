import h11

HEAD = b"POST / HTTP/1.1\r\nHost: site.test\r\nTransfer-Encoding: chunked\r\n\r\n"


def read_body(pieces: list[bytes]) -> bytes:
    """The body that a server reads from a request that arrives in these pieces."""
    server = h11.Connection(h11.SERVER)
    body = b""
    for piece in [HEAD, *pieces]:
        server.receive_data(piece)
        while (event := server.next_event()) is not h11.NEED_DATA:
            if isinstance(event, h11.EndOfMessage):
                return body
            body += getattr(event, "data", b"")
    raise EOFError


def probe(chunk: dict[str, str]) -> str:
    data, ending = chunk["data"].encode("ascii"), chunk["ending"].encode("ascii")
    if not data or len(ending) != 2:
        raise ValueError("Not a chunk.")
    return read_body([b"%x\r\n%s%s0\r\n\r\n" % (len(data), data, ending)]).decode()
