"""The author of one made-up document, who keeps to one country's names, dates and money."""

from datetime import date, timedelta
from functools import cache
from random import Random

from faker import Faker

from demur.augment.generated.grammar import expand, templates


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale, use_weighting=False)


class Writer:
    def __init__(self, random: Random) -> None:
        self.random, words = random, templates("words")
        country = words["countries"][random.choice(words["mixture"].split())]
        self._words: dict[str, str] = words["everywhere"] | country
        self._faker = _faker(self._words["locale"])
        self._faker.seed_instance(random.getrandbits(64))
        self.today = date(1995, 1, 1) + timedelta(random.randrange(13_500))
        self._date_format, self._money_format = self.fill("<date_format>"), self.fill("<money_format>")
        self._words["tax"] = self.fill("<tax>")
        self._separators = str.maketrans(",.", random.choice(self._words["separators"].split("|")))
        self._grouping = "," if self.chance(0.75) else ""

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fill(self, template: str, **given: str) -> str:
        """A `<name>` is one of `given`, a list in words.toml, a date or an amount, or else one of Faker's methods."""
        return expand(template, self.random, lambda name: given[name] if name in given else self._look_up(name))

    def distinct(self, template: str, count: int) -> list[str]:
        """Fewer than `count` if the template has little variety."""
        found: dict[str, str] = {}
        for _ in range(3 * count):
            if len(found) < count:
                text = self.fill(template)
                found[text.lower()] = text
        return list(found.values())

    def day(self, days_from_today: int = 0) -> str:
        day = self.today + timedelta(days_from_today)
        ending = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        # strftime has no portable way to leave out a leading zero.
        unpadded = self._date_format.replace("%e", str(day.day)).replace("%n", str(day.month))
        return day.strftime(unpadded.replace("%o", ending))

    def figure(self, cents: int) -> str:
        return format(cents / 100, f"{self._grouping}.2f").translate(self._separators)

    def money(self, cents: int) -> str:
        return self._money_format.replace("=", self.figure(cents))

    def _look_up(self, name: str) -> str:
        days = {"earlier": (-60, -1), "later": (1, 40), "much_later": (41, 400), "long_ago": (-25_000, -7_000)}
        if name in days:
            return self.day(self.random.randint(*days[name]))
        if name == "address_line":
            return self.fill("<address>").replace(";", ", ")
        if name == "today":
            return self.day()
        if name == "money":
            return self.money(int(10 ** self.random.uniform(3, 6.3)))
        if name in self._words:
            return self.fill(self._words[name])
        if name[0].isupper():
            return self._look_up(name.lower()).title()
        return " ".join(str(self._faker.format(name)).split())
