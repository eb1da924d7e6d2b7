"""Street addresses, as lists of their parts: Faker's, real ones, and some of mixed origin."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from random import Random

from faker import Faker

LOCALES = (
    "en_US en_US en_GB en_GB en_CA en_AU en_NZ en_IE en_IN en_PH en_MS de_DE de_DE de_AT de_CH"
    " fr_FR fr_FR fr_CH fr_CA es_ES es_ES es_MX es_AR es_CL es_CO it_IT pt_BR pt_PT nl_NL nl_BE"
    " pl_PL cs_CZ sk_SK sl_SI hr_HR hu_HU ro_RO da_DK sv_SE no_NO fi_FI id_ID zu_ZA vi_VN zh_CN"
    " ja_JP"
).split()
_TYPE_FIRST = "fr fr es es it pt pl ro ca ms id cs sl hr".split()
_TYPE_LAST = "en en en en en hu tr et lt lv".split()
_COMPOUND = (
    "straße strasse str. weg gasse platz allee damm ring straat laan plein gracht steeg dreef vej"
    " gade vænget stræde veien vegen gata gate gatan vägen gränd väg katu tie kuja polku braut"
    " vegur stígur stræti tún"
).split()
_USUAL_TYPES = (
    "Street St St. Road Rd Avenue Ave Drive Dr Lane Ln Way Court Ct Place Boulevard Blvd Close"
    " Row Terrace Square Crescent Parkway Highway Circle"
).split()
_UNITS = (
    "Apt. Apt Apartment Suite Suite Ste Unit Flat Floor Room Building Block Level Lot # No. Piso"
    " Bât. Appt Etage Whg. Top lok. Int."
).split()
_BOXES = (
    *("PO Box", "P.O. Box", "P.O.Box", "Post Box", "Private Bag", "Postfach", "BP", "Postbus"),
    *("Apartado", "Casella Postale", "Caixa Postal", "Box", "Postboks"),
)
_POSTCODES = (
    *("#####", "#####", "#####", "####", "####", "######", "###", "#####-####", "??# #??"),
    *("?## #??", "?#? #?#", "#### ??", "##-###", "### ##", "####-###", "#####-###", "?-#####"),
)
_NUMBERS = ("#", "##", "##", "##", "###", "###", "####", "#####", "##?", "#-#", "##/#", "## ?")
_MALAY_NUMBERS = (
    *("No. ##", "No ##", "No.#", "No: ##", "##", "#", "Lot ####", "Lot ?-##", "Lot ##?", "##-#"),
    *("No. ## & ##", "Lot ### & ###", "?-#-##", "No.##-?", "PT ####", "##, ## & ##", "Unit ?#-##"),
)
_MALAY_AREAS = (
    *("Taman", "Taman", "Tmn", "Bandar", "Bandar Baru", "Kampung", "Kg.", "Desa", "Bukit", "Kota"),
    *(
        "Kawasan Perindustrian",
        "Taman Perindustrian",
        "Pusat Bandar",
        "Wisma",
        "Menara",
        "Off Jalan",
    ),
)
_MALAY_WORDS = (
    "Indah Jaya Permai Utama Baru Raja Sultan Melati Mawar Kenanga Cempaka Bunga Raya Besar Damai"
    " Sentosa Setia Mutiara Intan Emas Perdana Harmoni Bayu Seri Sri Puteri Tun Dato Sungai Tasik"
    " Kuning Merah Maju Murni Molek Pelangi Kemuning Meranti Anggerik Wangsa Putra Teknologi"
).split()
_MALAY_TOWNS = (
    "Kuala Lumpur,Petaling Jaya,Shah Alam,Johor Bahru,Subang Jaya,Klang,Ipoh,George Town,Kuching"
    ",Seremban,Kajang,Puchong,Cheras,Ampang,Kota Kinabalu,Kuantan,Batu Pahat,Seri Kembangan,Rawang"
    ",Skudai,Muar,Cyberjaya,Butterworth,Alor Setar,Bangi,Kepong,Pasir Gudang,Nilai,Sungai Buloh"
).split(",")
_MALAY_STATES = (
    "Selangor,Selangor Darul Ehsan,Johor,Perak,Pulau Pinang,Sarawak,Sabah,Pahang,Kedah,Melaka"
    ",Negeri Sembilan,Wilayah Persekutuan,W.P. Kuala Lumpur,Kelantan,Terengganu"
).split(",")


def filled(rng: Random, pattern: str) -> str:
    """With a digit for each # and a capital for each ?."""
    choices = {"#": "01234567891123456789", "?": "ABCDEFGHJKLMNPRSTVWXYZ"}
    return "".join(rng.choice(choices.get(sign, sign)) for sign in pattern)


class Addresses:
    def __init__(self, data: Path, rng: Random, places: list[str], word: Callable[[], str]) -> None:
        """`places` are towns and regions, and `word` gives what a street may be named after."""
        self.rng, self.places, self.word = rng, places, word
        self.fakers = {locale: Faker(locale) for locale in LOCALES}
        self.american = json.loads((data / "rrad/addresses-us-all.min.json").read_text())
        self.types = {
            path.parent.name: [line.split("|")[:2] for line in path.read_text("utf-8").splitlines()]
            for path in data.glob("libpostal/resources/dictionaries/*/street_types.txt")
        }

    def _maybe(self, chance: float, part: str) -> list[str]:
        return [part] * (self.rng.random() < chance)

    def _faker(self) -> Faker:
        return self.fakers[self.rng.choice(LOCALES[:-2])]

    def town(self) -> str:
        return self.rng.choice(self.places) if self.rng.random() < 0.6 else self._faker().city()

    def country(self) -> str:
        if self.rng.random() < 0.7:
            return self.fakers["en_US"].country()
        return self._faker().country()

    def _type(self, languages: list[str]) -> str:
        word = self.rng.choice(self.rng.choice(self.types[self.rng.choice(languages)]))
        return word.title() + "." * (len(word) < 4 and self.rng.random() < 0.5)

    def street(self) -> str:
        rng, style = self.rng, self.rng.random()
        number, name = filled(rng, rng.choice(_NUMBERS)), self.word()
        if style < 0.25:
            kind = rng.choice(_USUAL_TYPES) if rng.random() < 0.8 else self._type(_TYPE_LAST)
            name = rng.choice([name] * 9 + [filled(rng, "##th")])
            side = self._maybe(0.15, rng.choice("N S E W North South East West NW SE".split()))
            return " ".join([number, *side, name, kind])
        if style < 0.45:
            street = f"{self._type(_TYPE_FIRST)} {name}"
        elif style < 0.65:
            street = name.split()[0] + rng.choice(_COMPOUND)
        elif style < 0.72:
            street = f"{name} {self._type(_TYPE_LAST)}"
        elif style < 0.76:
            street = name
        elif style < 0.85:
            return f"{rng.choice(_BOXES)} {filled(rng, '#' * rng.randint(2, 5))}"
        else:
            street = self._faker().street_name()
        if rng.random() < 0.15:  # a building or a flat, and then the house
            return f"{filled(rng, '#' * rng.randint(1, 5))} {street} {number}"
        return rng.choice(
            [f"{street} {number}"] * 3 + [f"{street}, {number}", f"{number} {street}"]
        )

    def crossing(self) -> str:
        first, second = (self.rng.choice([self.word, self.street])() for _ in range(2))
        lead = self.rng.choice(["", "corner of ", "the corner of ", "Cnr ", "the junction of "])
        return f"{lead}{first if lead else self.street()} {self.rng.choice(['&', 'and'])} {second}"

    def _unit(self) -> str:
        return f"{self.rng.choice(_UNITS)} {filled(self.rng, self.rng.choice(_NUMBERS))}"

    def _mixed(self) -> list[str]:
        rng, postcode = self.rng, filled(self.rng, self.rng.choice(_POSTCODES))
        first = [self.street(), *self._maybe(0.4, self._unit())]
        first = first[:: -1 if rng.random() < 0.15 else 1]
        if rng.random() < 0.03:
            first = [self.crossing()]
        region = rng.choice([filled(rng, "??"), filled(rng, "???"), rng.choice(self.places)])
        town = self.town().upper() if rng.random() < 0.2 else self.town()
        places = [*self._maybe(0.15, self.town()), town, *self._maybe(0.4, region)]
        places += self._maybe(0.35, self.country())
        if (style := rng.random()) < 0.3:
            places[0] = f"{postcode} {places[0]}"
        elif style < 0.85:
            places[-1:] = rng.choice([[f"{places[-1]} {postcode}"], [places[-1], postcode]])
        return first + places * (rng.random() < 0.85)

    def _malaysian(self) -> list[str]:
        """Faker's lack the districts and the lots that real ones have."""
        rng = self.rng

        def name() -> str:
            own = rng.sample(_MALAY_WORDS, rng.randint(1, 2))
            return " ".join(own if rng.random() < 0.6 else [self.word(), *own[1:]])

        section = filled(rng, rng.choice(["", "", "#", "##", "#/#", "#/##?", "?##/##", "?? #/#"]))
        road = rng.choice("Jalan Jalan Jalan Jalan Jln Jln. Lorong Persiaran Lebuh".split())
        floor = rng.choice(["Ground Floor", "1st Floor", "Level #", "Tingkat #", "Lower Ground"])
        mall = f"{name()} {rng.choice(['Mall', 'Plaza', 'Shopping Centre', 'Tower', 'Square'])}"
        return [
            *self._maybe(0.9, filled(rng, rng.choice(_MALAY_NUMBERS))),
            *self._maybe(0.15, filled(rng, floor)),
            *self._maybe(0.15, mall),
            f"{road} {name()} {section}".strip(),
            *self._maybe(0.75, f"{rng.choice(_MALAY_AREAS)} {name()}"),
            *self._maybe(0.15, filled(rng, rng.choice(["Seksyen ##", "Seksyen ?##", "Batu #"]))),
            f"{filled(rng, '#####')} {rng.choice([*_MALAY_TOWNS, *[self.town()] * 8])}",
            *self._maybe(0.75, rng.choice(_MALAY_STATES)),
            *self._maybe(0.25, "Malaysia"),
        ]

    def __call__(self) -> list[str]:
        if (source := self.rng.random()) < 0.45:
            return self._mixed()
        if source < 0.54:
            return self._malaysian()
        if source < 0.6:
            one = self.rng.choice(self.american["addresses"])
            parts = [one["address1"], one["address2"], one.get("city")]
            return [*filter(None, parts), f"{one['state']} {one['postalCode']}"]
        parts = re.split(r"\s*\n\s*|, ", self.fakers[self.rng.choice(LOCALES)].address().strip())
        return [*filter(None, parts), *self._maybe(0.2, self.country())]
