"""Made-up text of the sorts that documents, screens and receipts hold."""

import inspect
import re
import string
import textwrap
import zipfile
from collections.abc import Callable
from pathlib import Path
from pydoc_data.topics import topics
from random import Random

from faker import Faker

from unsee.detectors.ocr import skimmer

_LATIN = (
    "en_US en_US en_GB en_IN de_DE de_DE fr_FR fr_FR es_ES it_IT pt_BR nl_NL pl_PL cs_CZ sv_SE"
    " da_DK tr_TR hu_HU ro_RO id_ID"
)
_FOREIGN = "ru_RU el_GR zh_CN zh_CN ja_JP ja_JP ko_KR ar_AA he_IL hi_IN th_TH"
_FIELDS = (
    "name name name address address company job email phone_number url user_name date time iban"
    " credit_card_number file_path ipv4 license_plate sentence sentence sentence sentence"
)
_SIGNS = ("", "", "", "$", "€", "£", "RM ", "RM", "-", "@", "@ ", "x ", "#", "= ", "(", "*")
_CODE = "\n".join(map(inspect.getsource, (inspect, textwrap, zipfile))).split()
_PROSE = " ".join(topics.values()).split()


def _run(words: list[str], rng: Random) -> str:
    start = rng.randrange(len(words))
    return " ".join(word[:16] for word in words[start : start + 5])


def _scrambled(alphabet: str, rng: Random) -> str:
    return "".join(rng.choices(alphabet, k=rng.randint(1, 12)))


def _figure(rng: Random) -> str:
    whole = f"{int(10 ** rng.uniform(-1, 5)):{rng.choice(['', ','])}}"
    cents = rng.choice(["", ".00", f".{rng.randrange(100):02}", f",{rng.randrange(100):02}"])
    return rng.choice(_SIGNS) + whole + cents + rng.choice([""] * 9 + ["%", ")", " €"])


class Texts:
    def __init__(self) -> None:
        words = Path("/usr/share/dict/american-english").read_text("utf-8").split()
        words = [word for word in words if len(word) < 10 and "'" not in word]
        self._words = words + 3 * [word for word in words if re.search("rn|f[fil]|cl|ll|ri", word)]
        self._latin, self._foreign = (
            [Faker(locale, use_weighting=False) for locale in own.split()]
            for own in (_LATIN, _FOREIGN)
        )

    def _piece(self, rng: Random) -> str:
        fake = rng.choice(self._latin)
        fake.random = rng
        sorts: dict[Callable[[], str], int] = {
            getattr(fake, rng.choice(_FIELDS.split())): 48,
            lambda: fake.word().title() + rng.choice([":", " :", "", "?", "!", "'s", ","]): 8,
            lambda: " ".join(rng.choices(self._words, k=3)): 25,
            lambda: _run(_PROSE, rng): 10,
            lambda: _run(_CODE, rng): 7,
            lambda: _figure(rng): 12,
            lambda: _scrambled(string.ascii_uppercase + 3 * string.digits + "-/:.", rng): 4,
            lambda: _scrambled(string.ascii_letters + string.digits, rng): 3,
            lambda: _scrambled(string.ascii_letters + 2 * string.punctuation + "@@<<==__", rng): 4,
            lambda: _scrambled("".join(skimmer.ALPHABET[3:]), rng): 3,
            lambda: rng.choice("*-=.<_x#") * rng.randint(2, 6): 1,
        }
        (make,) = rng.choices(list(sorts), list(sorts.values()))
        return rng.choices([str, str.upper, str.lower], [14, 5, 1])[0](make())

    def foreign(self, rng: Random) -> str:
        """Something in another script, with Latin words or figures beside it or not."""
        fake = rng.choice(self._foreign)
        fake.random = rng
        pieces = [rng.choice([fake.name, fake.city])()[: rng.randint(1, 9)], self.latin(rng)[:12]]
        return " ".join(rng.sample(pieces, 2) if rng.random() < 0.6 else pieces[:1]).strip()

    def latin(self, rng: Random) -> str:
        pieces = (self._piece(rng) for _ in range(rng.choice([1, 1, 2, 3])))
        return " ".join(" ".join(pieces).split())[: rng.randint(8, 44)].strip() or "0"
