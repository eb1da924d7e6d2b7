"""Made-up personal items, and harmless lookalikes, for the fields of a template."""

import base64
import string
from collections.abc import Callable
from random import Random

from stdnum import iban, luhn

_FIRST = """
Anna Omar Mei Jonas Priya Carlos Zoe Kwame Ingrid Tom Lucia Hiro Fatima Will
""".split()
_LAST = """
Berg Haddad Chen Okafor Silva Novak Miller Tanaka Rossi Iyer Dubois Walsh Kim
""".split()
_HOSTS = ["example.com", "example.org", "mail.example.net", "post.example.de", "uni.example.ac.uk"]
_MIXED = string.ascii_letters + string.digits
_DISHES = [
    "Tomato soup",
    "Grilled salmon",
    "Mushroom risotto",
    "Lamb stew",
    "Green salad",
    "Apple tart",
    "Fish and chips",
    "Onion rings",
    "Roast chicken",
    "Lemon sorbet",
    "Garlic bread",
    "Beef noodles",
    "Cheese board",
    "Iced coffee",
]


def _filled(rng: Random, *shapes: str) -> str:
    """# is any digit, N one from 2 to 9, and @ a capital."""
    pools = {"#": string.digits, "N": "23456789", "@": string.ascii_uppercase}
    return "".join(rng.choice(pools[c]) if c in pools else c for c in rng.choice(shapes))


def _noise(rng: Random, count: int, letters: str = _MIXED) -> str:
    return "".join(rng.choices(letters, k=count))


def _grouped(text: str, sizes: list[int], joint: str = " ") -> str:
    starts = [sum(sizes[:n]) for n in range(len(sizes))]
    return joint.join(text[a : a + n] for a, n in zip(starts, sizes, strict=True)).strip()


def card(rng: Random, joints: str = "   -_") -> str:
    body = _filled(rng, *["4" + "#" * 14, "53" + "#" * 13] * 2, "37" + "#" * 12, "6011" + "#" * 11)
    number = body + luhn.calc_check_digit(body)
    sizes = [4, 6, 5] if len(number) == 15 else [4] * 4
    return _grouped(number, sizes, rng.choice(joints).strip("_"))


def account(rng: Random) -> str:
    shapes = "DE" + "#" * 18, "GB@@@@" + "#" * 14, "FR" + "#" * 23, "ES" + "#" * 20
    body = rng.choice([_filled(rng, *shapes), "NL" + _filled(rng, "@@@@" + "#" * 10)])
    number = body[:2] + iban.calc_check_digits(f"{body[:2]}00{body[2:]}") + body[2:]
    return rng.choice([iban.format(number)] * 2 + [number])


def name(rng: Random) -> str:
    return f"{rng.choice(_FIRST)} {rng.choice(['', '', 'J. '])}{rng.choice(_LAST)}"


def email(rng: Random) -> str:
    user = rng.choice(_FIRST) + rng.choice([".", "_", ""]) + rng.choice(_LAST)
    return f"{user.lower()}{rng.choice(['', '', '84', '+work'])}@{rng.choice(_HOSTS)}"


def phone(rng: Random) -> str:
    abroad = "+1 415 N## ####", "+44 20 7946 0###", "+49 30 N#######", "+33 6 1# ## ## ##"
    home = "(212) N##-####", "312-N##-####", "020 7946 0###", "+1-617-N##-####", "+9198########"
    return _filled(rng, *abroad, *home)


def address(rng: Random) -> str:
    if rng.random() < 0.2:
        return (
            "2001:db8:"
            + rng.choice([":", "85a3::"])
            + ":".join(f"{rng.randrange(65536):x}" for _ in "abc")
        )
    return ".".join(str(rng.randrange(1, 224)) for _ in range(4))


def key(rng: Random) -> str:
    makers = [
        "AKIA" + _noise(rng, 16, string.ascii_uppercase + "234567"),
        "ghp_" + _noise(rng, 36),
        "sk_live_" + _noise(rng, 24),
        "sk-proj-" + _noise(rng, 40, _MIXED + "_-"),
        _filled(rng, "xoxb-############-") + _noise(rng, 24),
        "AIza" + _noise(rng, 35, _MIXED + "_-"),
    ]
    return rng.choice(makers)


def token(rng: Random) -> str:
    parts = b'{"alg":"HS256"}', b'{"sub":"%d"}' % rng.randrange(10**12), rng.randbytes(32)
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def password(rng: Random) -> str:
    word = rng.choice(["Winter", "hunter", "Tr0ub4dor", "blue-otter", "s3cret"])
    return rng.choice([word + _filled(rng, "##!", "_####", "#"), _noise(rng, 12) + "7"])


def _passport_name(rng: Random) -> str:
    return f"P<UTO{rng.choice(_LAST)}<<{rng.choice(_FIRST)}".upper().ljust(44, "<")


def _passport_data(rng: Random) -> str:
    line = _filled(rng, "@########" + "#UTO##0#1##" + rng.choice("MF") + "3#0#2##")
    return (line + _filled(rng, "", "@@######@")).ljust(42, "<") + _filled(rng, "##")


PERSONAL: dict[str, Callable[[Random], str]] = {
    "card": card,
    "embossed": lambda rng: card(rng, " "),
    "expiry": lambda rng: f"{rng.randint(1, 12):02}/{rng.randint(26, 33)}",
    "holder": lambda rng: name(rng).upper() if rng.random() < 0.75 else name(rng),
    "cvv": lambda rng: _filled(rng, "###"),
    "iban": account,
    "email": email,
    "phone": phone,
    "mrz1": _passport_name,
    "mrz2": _passport_data,
    "ssn": lambda rng: _filled(rng, "1##-N#-N###", "4##-N#-N###"),
    "ip": address,
    "key": key,
    "hex": lambda rng: _noise(rng, 32, "0123456789abcdef"),
    "token": token,
    "password": password,
    "pem": lambda rng: base64.b64encode(rng.randbytes(48)).decode(),
    "pem_end": lambda rng: base64.b64encode(rng.randbytes(rng.randint(4, 30))).decode(),
}
HARMLESS: dict[str, Callable[[Random], str]] = {
    "dish": lambda rng: rng.choice(_DISHES),
    "price": lambda rng: _filled(rng, "N.50", "1#.90", "$2#.00", "1#"),
    "date": lambda rng: _filled(rng, "2026-0N-1#", "1#/0N/2026", "0N.11.2025"),
    "time": lambda rng: _filled(rng, "1#:3#:0#"),
    "number": lambda rng: _filled(rng, "N###", "N#####", "N#######"),
    "commit": lambda rng: _noise(rng, 40, "0123456789abcdef"),
    "version": lambda rng: _filled(rng, "N.1#.#"),
}
