"""The columns of forms, cards, tickets and receipts, where little is a name or an address."""

import re
from collections.abc import Callable
from random import Random

from recipes.names.addresses import filled
from recipes.names.conll import Sentence
from unsee.detectors.pii.forms import vocabulary

_HEADINGS = (
    "Total,Sub Total,Tax,VAT,GST,Cash,Change,Qty,Price,Amount,Amt,Discount,Rounding,Balance,Invoice"
    ",Receipt,Date,Time,Table,Order,Item,Description,Gate,Seat,Flight,Class,Zone,Terminal,Weight,Page"
    ",Room,Height,Visa,Summe,MwSt,Betrag,Datum,Menge,Artikel,Montant,TVA,TTC,HT,Importe,IVA,Fecha"
    ",Step,Version,Level,Check,Seq,Ref,Reg,Tel,Fax,Rev,Dept,Unit Price,Code,Serial,Batch,Model,Bill"
    ",Counter,Store,Till,Salesperson,Cashier,Server,Payment,Due,Paid,Tip,Net,Gross,Max,Min,Group,Plan"
    ",Issued,Valid until,Eyes,Hair,Restrictions,Remarks,Anmerkungen,Größe,Augenfarbe,Gültig,Behörde"
    ",Autorité,Délivré le,Validez,Emisión,Coach,Platform,Carriage,Zug,Gleis,Wagen,Platz,Voiture,Yes"
    ",No,Thank you,Please come again,Welcome,Summary,Customer Copy,Sender,Service,Shift,Lane,Trans"
).split(",")
_FIGURES = (
    *("#.##", "##.##", "###.##", "$##.##", "#,###.##", "##,## €", "RM ##.##", "£#.##", "#", "##"),
    *("x#", "# x #.##", "##%", "###g", "#.# kg", "###ML", "# PCS", "##:##", "####", "-#.##"),
)
_CODES = (
    *("######", "########", "??#####", "####-####", "?##", "#######-?", "#" * 12, "?? ###", "##?"),
    *(
        "?",
        "??",
        "???",
        "???",
        "????",
        "#",
        "##",
        "##",
        "###",
        "#####",
        "?#??#?",
        "?######?#",
        "#?",
    ),
    *("### cm", "#,## m", "?/?", "??-####/##", "(######-?)", "#" * 9, "## ## ####", "???-##"),
)


def figure(rng: Random, *, is_amount: bool = False) -> str:
    return filled(rng, rng.choice(_FIGURES[:8] if is_amount else _FIGURES))


def code(rng: Random) -> str:
    return filled(rng, rng.choice(_CODES))


class Forms:
    def __init__(
        self, rng: Random, value: Callable[[str], tuple[str, str]], odd: Callable[[], str]
    ) -> None:
        """`value` fills a letter of `phrases.txt`, and `odd` gives a word that is in no lexicon."""
        self.rng, self.value, self.odd = rng, value, odd

    def _text(self, letter: str) -> str:
        return self.value(letter)[0]

    def _garbled(self, text: str) -> str:
        """As small print is read."""
        rate = self.rng.choice([0] * 6 + [0.1, 0.3])
        wrong = (self.rng.choice(["", *"aceilmnorstu"]) for _ in text)
        return "".join(
            b if self.rng.random() < rate else a for a, b in zip(text, wrong, strict=True)
        )

    def _label(self, *lists: list[str]) -> str:
        rng = self.rng
        own = [rng.choice(rng.choice(lists)) for _ in range(rng.choice([1, 1, 1, 1, 2]))]
        case = rng.choice([str.title, str.capitalize, str.upper])
        return self._garbled(rng.choice([" / ", "/", " "]).join(map(case, own))) or "No"

    def _heading(self) -> str:
        others = vocabulary.OTHERS, vocabulary.NUMBERED, vocabulary.IDENTIFIERS, vocabulary.BIRTHS
        others += vocabulary.IDENTITY_DOCUMENTS, vocabulary.SIGNATURES, [self._text("W")]
        number = self.rng.choice(
            [""] * 12 + [" No.", " No", " #", " ID", "-Nr.", " Number", " (RM)"]
        )
        return self._label(*[_HEADINGS] * 5, vocabulary.OTHERS, *others) + number

    def _item(self) -> str:
        """Something bought, with its abbreviations and its brand."""
        rng, words = self.rng, self._text("W").split()
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            short = re.sub(r"\B[aeiou]", "", self._text("W").split()[0].lower())
            extra = rng.choice([short, self.odd()[:7], filled(rng, "??"), figure(rng)])
            words.insert(rng.randint(0, len(words)), extra)
        first = rng.choice(["", "", "", "", "# ", "#x ", "## ", "###### ", "??-### ", "##-"])
        return filled(rng, first) + rng.choice([str.upper, str.upper, str.title])(" ".join(words))

    def _field(self, joint: str) -> Sentence:
        rng, chance = self.rng, self.rng.random()
        if chance < 0.09:
            label, letters = self._label(vocabulary.NAMES, vocabulary.MAYBE_NAMES), "NNGL"
        elif chance < 0.12:
            label, letters = self._label(vocabulary.ADDRESSES[:8], vocabulary.ADDRESSES), "AS"
        elif chance < 0.2:  # a personal label with no value
            return [
                (self._label(vocabulary.NAMES, vocabulary.MAYBE_NAMES, vocabulary.ADDRESSES), "O")
            ]
        else:
            label, letters = self._heading(), "IIIIIDDMMWTC"
        text, kind = self.value(rng.choice(letters))
        return [(label + joint, "O"), (text.upper() if rng.random() < 0.4 else text, kind)]

    def _bare(self) -> Sentence:
        text, kind = self.value(self.rng.choice("IIIIIIDDDMMMTTCWWWWNGA"))
        return [(text.upper() if self.rng.random() < 0.4 else text, kind)]

    def _figures(self, least: int) -> str:
        return " ".join(figure(self.rng) for _ in range(self.rng.randint(least, 4)))

    def __call__(self) -> Sentence:
        rng, joint = self.rng, self.rng.choice(["\n", "\n", " ", ": ", " : "])
        rows = [
            lambda: self._field(joint),
            lambda: self._field(joint),
            lambda: [(self._heading() + joint.strip(), "O")],
            lambda: [(f"{self._heading()} {self._heading()}", "O")],
            lambda: [(self._item(), "O")],
            lambda: [(self._item() + rng.choice(" \n") + self._figures(1), "O")],
            lambda: [(f"{self._heading()} {self._figures(1)}", "O")],
            lambda: [(rng.choice([code(rng) + " ", ""]) + self._figures(1), "O")],
            self._bare,
        ]
        usual, sentence = rng.choice(rows), []
        for _ in range(rng.choice([1, 1, 2, 3, 4, 6, 8])):
            row = usual() if rng.random() < 0.6 else rng.choice(rows)()
            sentence += [*row, ("\n\n" if rng.random() < 0.15 else "\n", "O")]
        return sentence[:-1]
