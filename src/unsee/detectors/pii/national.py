"""The numbers that states give to people: by their own names, or by shape and checksum.

A run of plain digits passes one checksum in ten, so most such numbers need their name. Under a name
no checksum is asked for, since a misread digit would break it.
"""

import re
from collections.abc import Iterator
from importlib import import_module

from unsee.detectors.ocr.reader import THIN
from unsee.detectors.pii import spans
from unsee.detectors.pii.spans import Span

_DAY, _MONTH = r"(?:0[1-9]|[12]\d|3[01])", r"(?:0[1-9]|1[0-2])"
_CHECKED = {
    "ar.cuit": r"2[0347]-\d{8}-\d",
    "at.vnr": rf"\d{{4}} {_DAY}{_MONTH}\d\d",
    "be.ssn": r"\d\d[. ]\d\d[. ]\d\d[- ]\d{3}[. ]\d\d",
    "br.cpf": r"\d{9}-\d\d|\d{3} \d{3} \d{3}[ -]\d\d",
    "ch.ssn": r"756(?: \d{4} \d{4} \d\d|\d{10})",
    "cl.rut": r"\d{7,8}-K",
    "cn.ric": r"[1-8]\d{5} ?(?:19|20)\d{6} ?\d{3}[\dXx]",
    "cz.rc": r"\d{6} ?/ ?\d{4}",
    "de.idnr": r"\d\d \d{3} \d{3} \d{3}",
    "dk.cpr": rf"{_DAY}{_MONTH}\d\d-\d{{4}}",
    "do.cedula": r"\d{3}-\d{7}-\d",
    "es.dni": r"(?:\d{8}|\d\d\.\d{3}\.\d{3})(?:[ -]?[A-Z]|[cpsvwxz])",
    "es.nie": r"[XYZ][ -]?\d{7}[ -]?[A-Za-z]",
    "fi.hetu": r"\d{6}[-+A-FU-Y]\d{3}[\dA-Y]",
    "fr.nir": rf"[12] ?\d\d ?{_MONTH} ?\d[\dAB] ?\d{{3}} ?\d{{3}} ?\d\d",
    "gb.nhs": r"[4-7]\d\d \d{3} \d{4}",
    "ie.pps": r"\d{7}[A-W][ABHW]?",
    "in_.aadhaar": r"[2-9]\d{3} \d{4} \d{4}",
    "in_.pan": r"[A-Z]{3}P[A-Z]\d{4}[A-Z]",
    "it.codicefiscale": r"[A-Z]{3} ?[A-Z]{3} ?\w\w[A-Z]\w\w ?[A-Z]\w{3} ?[A-Z]",
    "jp.in_": r"\d{4} \d{4} \d{4}",
    "mu.nid": r"[A-Z]\d{12}[\dA-Z]",
    "my.nric": r"\d{6}-\d\d-\d{4}",
    "nl.bsn": r"\d{4}\.\d\d\.\d{3}",
    "no.fodselsnummer": r"\d{6} \d{5}",
    "pk.cnic": r"\d{5}-\d{7}-\d",
    "pt.cc": r"\d{8} ?\d ?[A-Z]{2}\d",
    "se.personnummer": r"(?:19|20)?\d{6}[-+]\d{4}",
    "th.pin": r"\d[ -]\d{4}[ -]\d{5}[ -]\d\d[ -]\d",
}
"""How each is written, by the module of python-stdnum that checks it."""
_UNMISTAKABLE = {
    "Brazil": r"\d{3}\.\d{3}\.\d{3} ?- ?\d\d",
    "Britain": r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]",
    "Chile": r"\d\d?\.\d{3}\.\d{3}-[\dKk]",
    "China": rf"[1-8]\d{{5}}(?:19[2-9]|20[0-3])\d{_MONTH}{_DAY}\d{{3}}[\dXx]",
    "Italy": r"[A-Z01]{6}[\dOI]{2}[A-EHLMPRST][\dOI]{2}[A-Z1][\dOI]{3}[A-Z01]",
    "Korea": rf"\d\d{_MONTH}{_DAY} ?- ?[1-8](?:\d{{6}}|\*{{6}})",
    "Mexico": r"[A-Z01]{4}[\dO]{6}[HM][A-Z01]{5}[\dA-Z][\dO]",
    "Switzerland": r"756\.\d{4}\.\d{4}\.\d\d",
}
"""Shapes that need no checksum, and so survive a misread digit."""
_SHAPES = [
    (
        module,
        re.compile(rf"(?<![A-Z\d])(?<!\d[-./, ])(?:{shape})(?![A-Za-z\d]|[-./, ]\d(?!\d?[-./]))"),
    )
    for module, shape in (*_CHECKED.items(), *(("", shape) for shape in _UNMISTAKABLE.values()))
]

_ACRONYMS = "SIN NAS NIE NIF NIT NIK NI NN CI CC RC RG RUT RUN PAN CPR PPS VID EPIC IRD CUI INN IC"
_NAMES = r"""
    d\.?n\.?[il1]|n\.i\.[ef]|cpf|bsn|pese[l1]|nir|nhs|nino|ppsn|curp|rfc(?=\W*[a-z]{4}\d)|cnp|oib|egn
    |amka|em[sš]o|jmbg|nric|mykad|cnic|cui[lt]|tfn|ahv|avs|insz|niss|rrn|svnr|vsnr|hetu|tckn|phn|nuss
    |aadh?aa?r|c\.f|cod(?:ice|\.)\W?fisc(?:ale)?|tessera\W?sanitaria|burgerservice|sofi|rijksregister
    |steuer\W?[il]d(?:entifikations)?|identifikationsnummer|idnr|(?:sozial|renten)versicherungs?
    |sv\W?n(?:umme)?r|s[eé]curit[eé]\W?sociale|insee|num[eé]ro\W?fiscal|registre\W?national
    |assurance\W?sociale|seguridad\W?social|c[eé]dula(?:\W?de\W?(?:identidad|ciudadan[ií]a))?
    |documento\W?(?:nacional\W?)?de\W?identidad|contribuinte|cart[aã]o\W?de\W?cidad[aã]o
    |(?:national|social)\W?insurance|tax\W?file|national\W?id(?:entity|entification)?
    |resident\W?(?:id(?:entity)?|registration)(?:\W?card)?|personal\W?(?:id(?:entity)?|code)
    |person\W?n(?:umme)?r|samordningsnummer|f[oø]dselsn(?:umme)?r|henkil[oö]tunnus|kennitala
    |isikukood|asmens\W?kodas|personas\W?kods|rodn[eé]\W?[cč][ií]slo|cod\W?numeric\W?personal
    |kimlik(?:\W?numaras[ıi])?|teudat\W?zehut|егн|инн|снилс|рнокпп|αμκα
    |身份[证證]?(?:字)?|身分證字?|個人番号|マイナンバー|주민(?:등록)?
"""
_NAME = "(?x:{})|(?-i:{})".format(_NAMES, "|".join(_ACRONYMS.split()))
_ANY_NAME = re.compile(rf"(?<![a-z])(?:{_NAME})", re.IGNORECASE)
_VALUE = re.compile(
    r"(?:(?<![A-Za-z])[A-Z]{1,6}[ -]?){0,2}\d(?:[\dA-Z*]|[-+./ ]{1,3}(?=\d|[A-Z]{1,2}\d)){4,24}"
    r"(?:[ -]?[A-Za-z](?![^\W\d]))?"
)


def _named(text: str, numeric: str) -> Iterator[Span]:
    for name in _ANY_NAME.finditer(text):
        for start in range(name.end(), min(name.end() + 32, len(text))):
            value = _VALUE.match(numeric, start)
            if value and spans.follows(_NAME, text, start):
                is_figure = re.fullmatch(rf"[\d .]+\.\d\d|{spans.DATE}", value[0])
                if len(spans.digits(value[0])) >= 4 and len(value[0]) >= 7 and not is_figure:
                    yield Span(*value.span(), spans.IDENTIFIER, spans.LABELLED)
                break


def _is_valid(module: str, number: str) -> bool:
    return bool(import_module(f"stdnum.{module}").is_valid(re.sub(r"[ .]", "", number)))


def national_numbers(text: str) -> Iterator[Span]:
    if len(spans.digits(text)) < 4:
        return
    numeric = spans.numeric(text)
    yield from _named(text, numeric)
    # A check letter may look like a digit, so both the text and its digits are tried.
    for reading in {numeric, text.replace(THIN, " ")}:
        for module, shape in _SHAPES:
            for found in shape.finditer(reading):
                is_other = spans.is_figure(text, *found.span())
                if not is_other and (not module or _is_valid(module, found[0])):
                    yield Span(*found.span(), spans.IDENTIFIER, spans.POSSIBLE)
