"""Names of people, in the forms in which they are written."""

import re
from collections import defaultdict
from itertools import pairwise
from random import Random

from faker import Faker

_LOCALES = (
    "en_US en_US en_US en_US en_GB en_GB en_IE en_IN en_IN en_NZ en_KE en_NG en_PK en_TH de_DE"
    " de_DE de_AT de_CH fr_FR fr_FR fr_BE fr_CA es_ES es_ES es_MX es_AR es_CO it_IT pt_BR pt_PT"
    " nl_NL pl_PL cs_CZ sk_SK sl_SI hr_HR hu_HU ro_RO da_DK sv_SE no_NO fi_FI is_IS et_EE lt_LT"
    " lv_LV tr_TR az_AZ uz_UZ id_ID vi_VN sw yo_NG zu_ZA ja_JP zh_CN"
).split()


class People:
    def __init__(self, rng: Random, known: list[str]) -> None:
        """`known` are whole names from the corpora."""
        self.rng, self.fakers = rng, {locale: Faker(locale) for locale in _LOCALES}
        self.known = [name.split() for name in known if re.fullmatch(r"\w{2,} \w{3,}", name)]
        self.following: dict[str, list[str]] = defaultdict(list)
        for word in sorted({word for name in self.known for word in name}):
            triples = [f"^^^{word}$"[start : start + 3] for start in range(len(word) + 2)]
            for before, after in pairwise(triples):
                self.following[before].append(after)

    def invented(self) -> str:
        """By a Markov chain over the letters of real names, so that most are in no lexicon."""
        word, state = "", "^^^"
        while (state := self.rng.choice(self.following[state]))[-1] != "$":
            word += state[-1]
        return word if 3 < len(word) < 14 else self.invented()

    def parts(self) -> tuple[str, str]:
        """A given name and a surname."""
        if (source := self.rng.random()) < 0.35:
            return self.rng.choice(self.known)[0], self.rng.choice(self.known)[1]
        faker = self.fakers[locale := self.rng.choice(_LOCALES)]
        if locale in ("ja_JP", "zh_CN"):
            return faker.first_romanized_name(), faker.last_romanized_name()
        given = self.invented() if source > 0.93 else faker.first_name()
        return given, self.invented() if source > 0.85 else faker.last_name()

    def whole(self) -> str:
        (given, last), (middle, second) = self.parts(), self.parts()
        forms = {
            f"{given} {last}": 60,
            f"{given} {middle[0]}. {last}": 7,
            f"{given} {middle[0]} {last}": 4,
            f"{given} {middle} {last}": 6,
            f"{given} {last} {second}": 4,
            f"{given} {last}-{second}": 2,
            f"{given[0]}. {last}": 4,
            f"{given} {last[0]}.": 2,
            f"{given} {last.upper()}": 3,
            f"{last.upper()} {given}": 2,
            f"{last}, {given}": 4,
            f"{last} {given}": 2,
            f"{last}/{given}".upper(): 1,
        }
        return self.rng.choices(list(forms), list(forms.values()))[0]

    def any(self) -> str:
        return self.whole() if self.rng.random() < 0.55 else self.rng.choice(self.parts())
