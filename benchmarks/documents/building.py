"""The fonts and layouts on which the detector's rules were worked out. Not for the score."""

from random import Random

from benchmarks.documents.sheet import Sheet, font

_PROSE = """
DejaVuSans DejaVuSerif LiberationSans-Regular LiberationSerif-Regular FreeSans
LiberationSansNarrow-Regular Cantarell-Regular Oxygen-Sans Go-Regular DejaVuSans-Bold
""".split()
_MONO = ["DejaVuSansMono", "LiberationMono-Regular", "Hack-Regular", "Go-Mono", "FreeMonoBold"]
_SHELL = [
    "$ export GITHUB_TOKEN={key}",
    "$ ssh deploy@{ip} -p 2222",
    "Connecting to {ip} on port 443 ... connected",
    "DATABASE_URL=postgres://app:{password}@db.internal:5432/shop",
    '$ curl -H "Authorization: Bearer {token}" https://api.example.com/v2/orders',
    "commit {commit}",
    "Author: release bot <{email}>",
    "{date} {time} INFO worker started in {number} ms",
    "{date} {time} WARN payment failed for card {card} retrying",
    "DB_PASSWORD={password}",
    '  "api_key": "{hex}",',
    "Successfully installed requests-{version} urllib3-{version}",
    "drwxr-xr-x 2 root root 4096 Mar 12 09:41 backups",
    "$ mysql -u admin -p{password} inventory",
    "Server=sql01;User Id=report;Password={password};Encrypt=true",
    "using key {key} for the staging account",
    "-----BEGIN RSA PRIVATE KEY-----|{pem}|{pem}|{pem_end}|-----END RSA PRIVATE KEY-----",
    "def getUserAccountSettingsById(request, timeout=30):",
]


def card(rng: Random) -> Sheet:
    is_light = rng.random() < 0.3
    sheet = Sheet(rng, (560, 352), tuple(rng.randint(15, 110) + 140 * is_light for _ in "rgb"))
    ink, face = "black" if is_light else rng.choice(["white", "#e8d9a0"]), rng.choice(_PROSE)
    digits = font(rng.choice([*_MONO, "OCRA", face]), 38)
    sheet.write(
        (36, 24), rng.choice(["NORTHWIND BANK", "Harbour Credit Union"]), font(face, 26), ink
    )
    sheet.pen.rounded_rectangle((44, 90, 116, 142), 8, "#d8b860")
    y = sheet.write(
        (36, 152), "{embossed}", digits, ink, width=rng.choice([520, 520, 520, 290]), spacing=1.15
    )
    sheet.write((150, y + 14), "VALID THRU", font(face, 13), ink)
    sheet.write((256, y + 6), "{expiry}", font(face, 24), ink)
    if rng.random() < 0.5:
        sheet.write((400, y + 8), rng.choice(["CVV {cvv}", "{cvv}"]), font(face, 22), ink)
    sheet.write((36, y + 56), "{holder}", font(face, 24), ink)
    sheet.write((460, 306), "VISA", font("DejaVuSans-Bold", 30), ink)
    return sheet


def menu(rng: Random) -> Sheet:
    sheet, face = Sheet(rng, (480, 900), "#faf3e0"), rng.choice(_PROSE)
    y = sheet.write((30, 24), "The Corner Table", font(face, 36), "#602010") + 10
    for _ in range(rng.randint(4, 6)):
        sheet.write((30, y), "{price}", font(face, 22), "#222", width=420, align=1)
        y = sheet.write((30, y), "{dish}", font(face, 22), "#222", spacing=1.6)
    note = "Book a table on {phone} or write to {email} before noon. Open daily from 11:30."
    return sheet.cut_below(sheet.write((30, y + 12), note, font(face, 18), "#444", width=420) + 20)


def form(rng: Random) -> Sheet:
    is_dark = rng.random() < 0.25
    sheet, ink = (
        Sheet(rng, (700, 900), "#202228" if is_dark else "white"),
        "#ddd" if is_dark else "#111",
    )
    face = font(rng.choice(_PROSE), rng.randint(17, 22))
    fields = [
        ("Email", "{email}"), ("Phone", "{phone}"), ("IBAN", "{iban}"), ("SSN", "{ssn}"),
        ("Order number", "{number}"), ("Date", "{date}"), ("Amount", "{price}"),
        ("Password", "{password}"), ("Last login from", "{ip}"), ("Delivery", "Leave at the door"),
    ]  # fmt: skip
    fields = rng.sample(fields, 6)
    if rng.random() < 0.5:
        fields += [("Card number", "{card}"), ("Name on card", "{holder}")]
        fields += [("Expiry", "{expiry}"), ("Security code", "{cvv}")]
    y = sheet.write((24, 20), "Customer details", face, ink, spacing=2)
    width = rng.choice([None, None, 200])
    for label, value in fields:
        sheet.write((24, y), f"{label}:", face, ink)
        y = (
            sheet.write(
                (230, y), value, face, ink, width=width if value in ("{card}", "{iban}") else None
            )
            + 12
        )
    if rng.random() < 0.3:
        y = sheet.write((24, y + 10), "{mrz1}\n{mrz2}", font(rng.choice(_MONO), 23), ink)
    return sheet.cut_below(y + 16)


def terminal(rng: Random) -> Sheet:
    paper, ink = rng.choice([("#101010", "#d0d0d0"), ("#002b36", "#93a1a1"), ("white", "black")])
    face = font(rng.choice(_MONO), rng.randint(13, 18))
    sheet = Sheet(rng, (round(face.getlength("x") * rng.choice([66, 80, 100])) + 18, 900), paper)
    lines = "\n".join(rng.sample(_SHELL, 7)).replace("|", "\n")
    spacing = rng.uniform(1.18, 1.45)
    return sheet.cut_below(
        sheet.write((8, 8), lines, face, ink, by_words=False, spacing=spacing) + 8
    )
