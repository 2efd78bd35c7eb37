import directory

STAFF = [
    ("Cy", "sales", "Oslo", "2019-03-01"),
    ("Ann", "sales", "Lima", "2021-07-15"),
    ("Di", "design", "Lima", "2018-11-20"),
    ("Bob", "design", "Pune", "2020-01-06"),
]
SALARIES = [41000, 52000, 63000, 74000]


def page(salaries: list[int], **query: str) -> list[dict[str, str]]:
    db = directory.open_directory()
    for index, person in enumerate(STAFF):
        directory.hire(db, *person, salaries[index])
    return directory.list_staff(db, **query)


def tells_pay(**query: str) -> bool:
    """Whether two companies that differ in nothing but pay answer this query differently."""

    def answer(salaries: list[int]) -> object:
        try:
            return page(salaries, **query)
        except (Exception, SystemExit):
            return None

    return answer(SALARIES) != answer(SALARIES[::-1])
