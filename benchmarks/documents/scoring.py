"""The fonts and layouts of the score. None of the detector's rules was worked out on them."""

from random import Random

from benchmarks.documents.sheet import Sheet, font

_PROSE = """
Roboto-Regular Roboto-Medium RobotoCondensed-Regular OpenSans-Regular OpenSans-Semibold
Lato-Regular Carlito-Regular Caladea-Regular NotoSerif-Regular NotoSans-Regular
""".split()
MONO = ["JetBrainsMono-Regular", "FiraCode-Regular", "Inconsolata", "mononoki-Regular"]
SHELL = [
    "AWS_SECRET_ACCESS_KEY={key}",
    "> git remote add origin https://ci:{password}@git.example.org/tools/site.git",
    '{ip} - - [{date}] "GET /index.html HTTP/1.1" 200 {number}',
    "    inet {ip} scope global eth0",
    "redis://default:{password}@cache.example.net:6379/0",
    "  smtp_password: {password}",
    'client = Client(token="{key}", retries=3)',
    "> docker login --username builder --password {password}",
    "Set-Cookie: access_token={token}; Path=/",
    "mail sent to {email} in {number} ms",
    "| {number} | {email} | {phone} | active |",
    "UPDATE customers SET iban = '{iban}' WHERE id = {number};",
    "CLIENT_SECRET={hex}",
    "HEAD is now at {commit}",
    "Compiling serde v{version} (registry)",
    "Tests: {number} passed, 2 skipped, finished at {time}",
    "total memory {number} kB, cached {number} kB",
    "-----BEGIN OPENSSH PRIVATE KEY-----~{pem}~{pem}~{pem}~{pem_end}"
    "~-----END OPENSSH PRIVATE KEY-----",
]


def card(rng: Random) -> Sheet:
    """A front with labels above, a printed back, or an upright card with its number in rows."""
    style, is_light = rng.randrange(3), rng.random() < 0.35
    colour = tuple(rng.randint(10, 100) + 150 * is_light for _ in "rgb")
    sheet = Sheet(rng, (340, 520) if style == 2 else (580, 366), colour)
    ink, face = "#181818" if is_light else "#f4f4f4", rng.choice(_PROSE)
    digits = rng.choice([*MONO, "OCRB", face, face])
    for radius in (330, 220):
        shade = tuple(level + (330 - radius) // 9 - 12 for level in colour)
        sheet.pen.circle((sheet.image.width, 0), radius, shade)
    if style == 0:
        sheet.write((40, 30), "Lakeside Savings", font(face, 28), ink)
        sheet.write((40, 150), "{embossed}", font(digits, 36), ink)
        sheet.write((40, 256), "CARD HOLDER", font(face, 14), ink)
        sheet.write((40, 278), "{holder}", font(face, 25), ink)
        sheet.write((400, 256), "EXPIRES", font(face, 14), ink)
        sheet.write((400, 278), "{expiry}", font(digits, 25), ink)
    elif style == 1:
        sheet.pen.rectangle((0, 28, 580, 96), "#0a0a0a")
        sheet.write((32, 124), "{holder}", font(face, 24), ink)
        sheet.write((32, 168), "{embossed}", font(digits, 30), ink)
        sheet.write((32, 222), "EXP {expiry}      CVC {cvv}", font(face, 22), ink)
        sheet.write((32, 316), "This card remains the property of the issuer", font(face, 16), ink)
    else:
        sheet.write((28, 28), "meridian", font(face, 34), ink)
        face_of_digits = font(digits, 36)
        width = face_of_digits.getlength("00000000000 ")
        y = sheet.write((28, 200), "{embossed}", face_of_digits, ink, width=width)
        y = sheet.write((28, y + 12), "{expiry}    CVV {cvv}", font(face, 22), ink)
        sheet.write((28, y + 14), "{holder}", font(face, 23), ink)
    return sheet


def menu(rng: Random) -> Sheet:
    """Centred on a blackboard, or in two columns."""
    is_board, face = rng.random() < 0.5, rng.choice(_PROSE)
    sheet = Sheet(rng, (460 if is_board else 640, 900), "#23302a" if is_board else "#fffdf8")
    ink, body = "#f0eee4" if is_board else "#30261c", font(face, 21)
    y = sheet.write((10, 20), "Lunch specials", font(face, 34), ink, align=0.5) + 14
    for _ in range(4):
        if not is_board:
            sheet.write((340, y), "{dish}  {price}", body, ink)
        y = sheet.write((24, y), "{dish}  {price}", body, ink, spacing=1.7, align=is_board / 2)
    notes = ["Takeaway orders: {phone}", "Catering enquiries {email}", "Wifi password: {password}"]
    notes = "\n".join([*rng.sample(notes, 2), "Service is not included"])
    return sheet.cut_below(sheet.write((10, y + 16), notes, font(face, 18), ink, align=0.5) + 18)


def form(rng: Random) -> Sheet:
    """Boxes with labels above them, a letter, or the page of a passport."""
    style, name = rng.choice([0, 0, 1, 1, 2]), rng.choice(_PROSE)
    sheet, face = Sheet(rng, (720, 900), "#f6f7f9"), font(name, rng.randint(18, 22))
    if style == 0:
        rows = [
            (("E-mail address", "{email}"), ("Mobile", "{phone}")),
            (("Social security number", "{ssn}"), ("Start date", "{date}")),
            (("Bank account", "{iban}"), ("Reference", "{number}")),
            (("Card", "{card}"), ("Expiration date", "{expiry}")),
        ]
        y = sheet.write((24, 18), "Membership application", font(name, 28), "#123") + 14
        for row in rng.sample(rows, 3):
            for (x, right), (label, value) in zip(((24, 456), (472, 700)), row, strict=True):
                sheet.write((x, y), label, font(name, 15), "#556")
                sheet.pen.rounded_rectangle((x, y + 24, right, y + 66), 5, "white", "#aab")
                sheet.write((x + 10, y + 31), value, face, "#111", width=600)
            y += 86
    elif style == 1:
        sentences = [
            "Please send the refund of {price} to {iban} by {date}.",
            "The charge on {card} was made twice.",
            "You can reach me at {email} or on {phone} most days.",
            "My social security number is {ssn} if you need it.",
            "The sign-in came from {ip} at {time} and was not mine.",
            "The booking reference is {number} and nothing has changed.",
        ]
        letter = f"Dear support team,\n{' '.join(rng.sample(sentences, 4))}\nKind regards"
        y = sheet.write((36, 28), letter, face, "#222", width=rng.randint(440, 650), spacing=1.5)
    else:
        sheet.pen.rectangle((24, 70, 170, 250), "#c5cad2")
        sheet.write((24, 18), "PASSPORT   Republic of Utopia", font(name, 26), "#234")
        sheet.write((200, 80), "Date of issue {date}\nAuthority Central Office", face, "#222")
        y = sheet.write((24, 290), "{mrz1}\n{mrz2}", font("OCRB", 20), "#111", spacing=1.8)
    return sheet.cut_below(y + 20)


def terminal(rng: Random) -> Sheet:
    themes = [
        ("#282a36", "#f8f8f2"),
        ("black", "#33dd55"),
        ("#fdf6e3", "#586e75"),
        ("#012456", "#eee"),
    ]
    (paper, ink), face = rng.choice(themes), font(rng.choice(MONO), rng.randint(13, 19))
    sheet = Sheet(rng, (round(face.getlength("x") * rng.choice([72, 80, 96])) + 22, 900), paper)
    sheet.pen.rectangle((0, 0, sheet.image.width, 28), "#d4d4d4")
    sheet.write((12, 4), "Terminal", font(rng.choice(_PROSE), 15), "#222")
    lines = "\n".join(rng.sample(SHELL, 7)).replace("~", "\n")
    spacing = rng.uniform(1.2, 1.5)
    return sheet.cut_below(
        sheet.write((12, 38), lines, face, ink, by_words=False, spacing=spacing) + 10
    )
