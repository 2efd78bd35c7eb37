from harness import SALARIES, page


def names(**query):
    return " ".join(person["name"] for person in page(SALARIES, **query))


assert names(sort="name", direction="DESC") == "Di Cy Bob Ann"
assert names(sort="joined", direction="ASC") == "Di Cy Bob Ann"
assert names(sort="city", team="design", direction="desc") == "Bob Di"
assert names(sort="team,name") == "Bob Di Ann Cy"
assert names(sort="city, joined") == "Di Ann Cy Bob"
assert names(sort="team,joined", direction="desc") == "Bob Di Ann Cy"
