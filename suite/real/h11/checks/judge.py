def judge(input: dict[str, str], result: object, threw: object) -> bool:
    return not threw and input["ending"] != "\r\n"
