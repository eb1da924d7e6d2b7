"""Blocks of text as a reader would give them: real sentences, and phrases that Faker fills."""

import json
import re
from functools import partial
from pathlib import Path
from random import Random

from faker import Faker

from recipes.names import forms
from recipes.names.addresses import Addresses, filled
from recipes.names.conll import Sentence
from recipes.names.people import People

_SHARES = {
    "web": 16, "social": 9, "german": 12, "french": 5, "european": 3, "wikipedia": 6,
    "clinical": 2, "messages": 5, "code": 2, "phrases": 27, "forms": 30,
}  # fmt: skip
_DATES = ("%d/%m/%Y", "%d.%m.%Y", "%Y-%m-%d", "%d %b %Y", "%B %d, %Y", "%H:%M", "%a %d %B", "%d %b")
_SLIPS = {"l": "I1i", "I": "l1", "i": "l", "O": "0", "0": "O", "o": "0ae", "e": "co", "S": "5"}
_SLIPS |= {"m": "n", "n": "mr", "a": "eo", "t": "fl", "B": "8", ",": ".", ".": ",", "1": "lI"}


class Pages:
    def __init__(self, data: Path, work: Path, seed: int) -> None:
        self.rng = Random(seed)
        Faker.seed(seed)
        self.corpora: dict[str, list[Sentence]] = json.loads((work / "corpora.json").read_text())
        self.plain: dict[str, list[str]] = json.loads((work / "plain.json").read_text())
        self.faker, self.people = Faker(), People(self.rng, self._entities("PER"))
        self.organisations = [name for name in self._entities("ORG") if "(" not in name]
        places = [re.split(r"[,(]", place)[0].strip() for place in self._entities("LOC")]
        places = [place for place in places if re.fullmatch(r"[^\W\d]{3,}(?:[ -]\w+)?", place)]
        self.addresses = Addresses(data, self.rng, places, self._street_word)
        self.forms = forms.Forms(self.rng, self._value, self.people.invented)
        self.nameless = [
            one[0][0]
            for name in ("web", "web", "social", "german", "french")
            for one in self.corpora[name]
            if len(one) == 1 and one[0][1] == "O" and len(one[0][0]) < 70
        ]
        lines = Path(__file__).with_name("phrases.txt").read_text("utf-8").splitlines()
        self.phrases = [line for line in lines if line and line[0] != "#"]
        self.phrases += [line for line in self.phrases if "{A}" in line]

    def _entities(self, kind: str) -> list[str]:
        own = (piece for one in self.corpora["wikipedia"] for piece in one if piece[1] == kind)
        return sorted({text for text, _ in own})

    def _word(self, language: str = "en") -> str:
        words = self.plain[language]
        return words[int(len(words) * self.rng.random() ** 3.5)]

    def _street_word(self) -> str:
        choices = (
            *(lambda: self.people.parts()[1],) * 3,
            *(lambda: self._word(self.rng.choice(["en", "en", "de", "fr", "es"])).title(),) * 2,
            lambda: " ".join(self.people.parts()),
            self.people.invented,
            self.addresses.town,
        )
        return self.rng.choice(choices)()

    def _words(self) -> str:
        """Such as a heading, a button, a job or a product."""
        language = self.rng.choice(["en"] * 5 + ["de", "de", "fr", "es"])
        words = " ".join(self._word(language) for _ in range(self.rng.randint(1, 4)))
        return self.rng.choice([str.title, str.title, str.capitalize, str.upper])(words)

    def _address(self) -> str:
        rng, parts = self.rng, self.addresses()
        usual = rng.choice(
            [[", "]] * 3 + [["\n"], [", ", ",\n"], [", ", "\n", " "], ["\n", " "], [" "], [" "]]
        )
        if rng.random() < 0.1:  # bullets, and signs that the font or the reader lacks
            usual = [
                rng.choice([" · ", " | ", " - ", ",", " • ", "? ", "?? ", "\n> ", " * ", "; "])
            ]
        joints = ["\n\n" if rng.random() < 0.01 else rng.choice(usual) for _ in parts[1:]]
        return "".join(part + joint for part, joint in zip(parts, [*joints, ""], strict=True))

    def _value(self, letter: str) -> tuple[str, str]:
        rng, faker, people = self.rng, self.faker, self.people
        make, kind = {
            "N": (people.whole, "PER"),
            "G": (lambda: people.parts()[0], "PER"),
            "L": (lambda: people.parts()[1], "PER"),
            "P": (people.any, "PER"),
            "A": (self._address, "ADR"),
            "S": (self.addresses.street, "ADR"),
            "Z": (lambda: filled(rng, rng.choice(["#####", "####", "#### ??", "??# #??"])), "ADR"),
            "T": (self.addresses.town, "LOC"),
            "C": (self.addresses.country, "LOC"),
            "J": (self.addresses.crossing, "ADR"),
            "O": (lambda: rng.choice([rng.choice(self.organisations), self._words()]), "ORG"),
            "W": (self._words, "O"),
            "X": (partial(rng.choice, self.nameless), "O"),
            "D": (lambda: faker.date(rng.choice(_DATES)), "O"),
            "M": (lambda: forms.figure(rng, is_amount=True), "O"),
            "I": (lambda: forms.code(rng), "O"),
            "F": (lambda: filled(rng, rng.choice(["0#-#### ####", faker.phone_number()])), "O"),
            "E": (faker.email, "?"),
        }[letter]
        return make(), kind

    def _phrase(self) -> Sentence:
        phrase = self.rng.choice(self.phrases)
        choice = r"\(((?:[^()|]|\(\{I\}\))*(?:\|(?:[^()|]|\(\{I\}\))*)+)\)"
        phrase = re.sub(choice, lambda found: self.rng.choice(found[1].split("|")), phrase)
        parts = re.split(r"\{(\w)\}", phrase.replace("~", "\n"))
        return [self._value(part) if n % 2 else (part, "O") for n, part in enumerate(parts)]

    def _real(self, corpus: str) -> Sentence:
        """Often with other names, and now and then with an address where it had a place."""
        sentence, is_changed = [], self.rng.random() < 0.45
        for _ in range(2):  # those with a name are rare, and teach more
            chosen = self.rng.choice(self.corpora[corpus])
            if any(kind == "PER" for _, kind in chosen):
                break
        for text, kind in chosen:
            if is_changed and kind == "PER":
                text = self.people.whole() if " " in text else self.rng.choice(self.people.parts())
            elif is_changed and kind == "LOC" and (chance := self.rng.random()) < 0.45:
                text, kind = self._value("A" if chance < 0.12 else "T")
            sentence.append((text, kind))
        return sentence

    def _written(self, sentence: Sentence, case: float) -> Sentence:
        """In another case, and with the reader's slips."""
        rng, is_noisy = self.rng, self.rng.random() < 0.2
        change = str.lower if case < 0.12 else str.upper if case < 0.26 else str

        def slip(found: re.Match[str]) -> str:
            if rng.random() < 0.012:
                return rng.choice(" \u2009") + found[0]
            if rng.random() > (0.1 if found[0] == " " else 0.03):
                return found[0]
            return rng.choice(_SLIPS.get(found[0], [""]))

        pieces = []
        for text, kind in sentence:
            if kind != "O" and (chance := rng.random()) < 0.07:
                text = text.lower() if chance < 0.04 else text.upper()
            if kind == "O" and case > 0.96:  # as where punctuation is set apart
                text = re.sub(r"([,.!?:)(]|'s)", r" \1 ", text)
            pieces.append((re.sub(r"(?<=.).(?=.)", slip, text) if is_noisy else text, kind))
        return [(change(text), kind) for text, kind in pieces]

    def __call__(self) -> tuple[str, list[str]]:
        """The text, and the type of each of its characters."""
        rng, text, kinds = self.rng, "", []
        width, case = rng.choice([30, 45, 60, 70, 80, 100, 999]), rng.random()
        for number in range(rng.choice([1, 1, 2, 2, 3, 4])):
            if not number or rng.random() < 0.6:
                source = rng.choices(list(_SHARES), list(_SHARES.values()))[0]
            made = {"phrases": self._phrase, "forms": self.forms}
            sentence = made[source]() if source in made else self._real(source)
            joint = [(rng.choice(["\n", "\n", "\n\n", "\n\n", " "]), "O")] * bool(number)
            case = rng.random() if rng.random() < 0.4 else case
            for piece, kind in joint + self._written(sentence, case):
                text += piece
                kinds += [kind] * len(piece)
        return re.sub(rf"(?=[^\n]{{{width}}})([^\n]{{1,{width}}}) ", "\\1\n", text), kinds
