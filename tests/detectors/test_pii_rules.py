"""Items that take a row, or several, to tell. Most rows are laid out here, with no picture."""

from random import Random

import pytest
from layouts import laid_out
from pictures import covered
from PIL import Image, ImageDraw, ImageFont
from writing import read, share

import unsee
from unsee.detectors.pii import detector, national, spans

HEX = "b0470d70453cb4331f7f2128f3f9be4e"


def found(marked):
    return laid_out(marked, detector.items)


ITEMS = {
    spans.CREDENTIAL: [
        "- name: DB_PASSWORD\n  value: ⟦tulipGarage81⟧\n- name: LOG_LEVEL\n  value: verbose",
        "- value: verbose\n  name: LOG_LEVEL\n- value: ⟦letmein⟧\n  name: DB_PASS\n- value: eu",
        '- name: API_TOKEN\n  type: plain\n  value: "⟦open sesame⟧"',
        '{"name": "DB_PASSWORD", "value": "⟦letmein⟧"}, {"name": "MODE", "value": "fast"}',
        '"ParameterKey": "DBPassword",\n"ParameterValue": "⟦letmein⟧"',
        '<add key="SmtpPassword" value="⟦letmein⟧" />\n<add key="Theme" value="dark" />',
        '<property value="⟦letmein⟧" name="db.password"/>',
        '<string name="api_key">⟦letmein⟧</string>',
        "<key>Password</key>\n<string>⟦letmein⟧</string>\n<key>Theme</key>\n<string>dusk</string>",
        "<name>fs.secret.key</name><value>⟦letmein⟧</value>",
        f"<api>⟦{HEX}⟧</api>\n<port>8080</port>",
        '<wsse:Password Type="text">⟦open sesame⟧</wsse:Password>',
        "<secret><![CDATA[⟦letmein⟧]]></secret>",
        "/callback?jwt=⟦abc123.def456⟧&page=2",
        "AUTH_TOKEN=⟦letmein⟧",
        "API_SECRET=⟦letmein⟧",
        f"sent ⟦rubygems_{HEX}⟧ twice",
        f"⟦acme-live-{HEX}-us12⟧",
        f"https://hooks.example.org/in/⟦{HEX}⟧",
        "https://discord.com/api/webhooks/⟦1029384756102938/abcdefgh-ijkl⟧",
        "https://hooks.zapier.com/hooks/catch/⟦1234567/b3k9x2a/⟧",
        "https://acme.webhook.office.com/webhookb2/⟦3f011638-b5b5/IncomingWebhook/9ee25e⟧",
        "https://api.telegram.org/bot⟦123456789:abcdefghijk⟧/sendMessage",
        "WEBHOOK_URL=https://ci.example.org/in/⟦9ee25ef75e⟧",
    ],
    spans.PHONE: [
        "Telefonnummer: ⟦1967487⟧",
        "Cellulare: ⟦347 6533026⟧",
        "Numéro de téléphone\n⟦612345678⟧",
        "Telemóvel ⟦912345678⟧",
        "Mobilnummer (privat): ⟦41234567⟧",
        "手机号码:⟦13895901341⟧",
        "電話番号 ⟦0312345678⟧",
        "휴대폰 번호: ⟦1023456789⟧",
        "free after six, ⟦655 405 472⟧",
        "scrivimi ⟦347 653 3026⟧ 18:04",
        "ring mig på ⟦20 12 34 56⟧",
        "me liga ⟦11 91234-5678⟧",
        "请打⟦13895901341⟧谢谢",
        "ring Anna⟦0171 1967487⟧please",
    ],
    spans.EMAIL: ["from ⟦info@xn--e1afmkfd.xn--p1ai⟧", "⟦13895901341@163.com⟧"],
    spans.CARD: [
        "⟦8171 9269 9679 8791⟧",
        "⟦9792020000000001⟧",
        "Card number\n⟦[4  5  3  [9]  12  4  [ o ]  [4 1  8  |5 |  日  4  6⟧",
        "⟦141513191114181810131413161416171⟧",
        f"⟦{'     '.join('4539148803436467')}⟧",
    ],
    spans.IBAN: [
        "IBAN⟦NL 9 1 A B N A 0 4 1 7 1 6 4 3 0 日⟧",
        "pay to⟦DE89 3704 0044 0532 0130 00⟧today",
        "IBAN  ⟦N  L  9  1  A  B  N  A⟧          ⟦0  4  1  7  1  6  4  3  0  0⟧",
    ],
    spans.IP: ["from ⟦2001:db8:85a3::fca:d8dd:6118a⟧t noon"],
    spans.SSN: [
        "Social security number\n⟦[513116191014131919⟧",
        "Last digits   xxx - xx-      ⟦4423⟧",
        "***-**-⟦4423⟧",
    ],
    spans.IDENTIFIER: [
        "DNI ⟦22005159R⟧",
        "DNI: ⟦22005158R⟧",
        "es ⟦X2482300W⟧, gracias",
        "⟦X2482300w⟧",
        "PESEL\n⟦44051401359⟧",
        "BSN ⟦111222333⟧",
        "Steuer-ID: ⟦36574261809⟧",
        "SIN ⟦046 454 286⟧",
        "NHS No. ⟦9434765870⟧",
        "⟦390.533.447-05⟧",
        "⟦RCCMNL83S18D969H⟧",
        "⟦2 95 10 99 126 111 93⟧",
        "⟦AB 12 34 56 C⟧",
        "⟦2341 2341 2346⟧",
        "⟦880320-0016⟧",
        "公民身份号码⟦360426199101010071⟧",
        "⟦⑆021000021⑆ 123456789⑈ 1001⟧",
        '⟦"0003401"1:06360866867789778136"⟧',
        "⟦I:021000021I: 4455667788II'⟧          ⟦1001⟧",
        "⟦021000021 4455667788 1001⟧",
        "PAY TO THE ORDER OF\n\n\n⟦1021000027 1445566778811 1001⟧",
    ],
    spans.USER: [
        "thanks ⟦@nora_vexley⟧, and ⟦@tom.b⟧.",
        "⟦@nvexley⟧\nWhat a day",
        "medium.com/⟦@nvexley⟧/notes",
        "/home/⟦nvexley⟧/projects/notes.md",
        'File "/Users/⟦nora.v⟧/app.py", line 3',
        "PS C:\\Users\\⟦Nora Vexley⟧\\Desktop> dir",
        "C:\\Users⟦nora⟧\\Desktop",
        "cd /mnt/c/Users/⟦nora⟧ and then src/app",
        "⟦nora⟧@thinkpad:~/src$ make",
        "[⟦nora⟧@fedora src]$ make",
        "(venv) ⟦nvexley⟧@⟦Noras⟧-MacBook-Pro src % make",
    ],
}


@pytest.mark.parametrize(
    ("label", "marked"), [(label, marked) for label, own in ITEMS.items() for marked in own]
)
def test_an_item_is_found_and_the_rest_of_its_page_is_not(label, marked):
    assert found(marked) == (marked, {label})


@pytest.mark.parametrize(
    "text",
    [
        "existingSecret: postgres-login\nsecretKeyRef:\n  name: mail-settings\n  key: password",
        "kind: Secret\napiVersion: v1",
        "- name: DB_PASSWORD\n  valueFrom:\n- value: verbose\n  name: LOG_LEVEL",
        "- name: DB_PASSWORD\n  value: ${DB_PASSWORD}",
        "api: https://a1.b2.example.org/v3",
        f"sha256-{HEX} main-{HEX}.js build_{HEX}",
        "https://example.org/docs/webhooks/getting-started",
        "Form1099-INT/Schedule1/Box12aW2",
        "Pass-through:   Form1065/1120S",
        "05.03.-09.03.2024",
        "01.02.24-05.02.24",
        "03/2019 - 06/2021",
        "07 03 2024 12 30",
        "Last contact 2024 03 14",
        "2@3.50ea",
        "3 @ 12.50 RM and GST@6.00,Total",
        "Total 655 405 472",
        "655 405 472 €",
        "650 000 000",
        "45 67 23 12",
        "Order 22005159R",
        "sin 12345678 motivos",
        "1 2 3 4 5 6 7 8 9 10 11 12",
        "12:37:06 1698765432123 4096",
        "@property\ndef size(self):",
        "@timed\ndef size(self):",
        '@app.route("/")',
        "npm install @types/node left-pad@latest",
        "@media (min-width: 40em)",
        "2 @ 3.50, 4 @3.50, see you @7pm",
        "@DISC 10.00%",
        "root@server:~# ls /Users/Shared C:\\Users\\Public",
        "https://example.org/home/news and /api/users/list",
    ],
)
def test_a_lookalike_is_left(text):
    assert found(text) == (text, set())


@pytest.mark.slow
def test_a_card_number_in_boxes_is_covered():
    number, font = "4539148803436467", ImageFont.load_default(24)
    picture, ink = Image.new("RGB", (760, 130), "white"), Image.new("L", (760, 130))
    pen = ImageDraw.Draw(picture)
    pen.text((20, 12), "Card number", "black", font)
    for index, digit in enumerate(number):
        left = 20 + 45 * index
        pen.rectangle((left, 56, left + 38, 104), outline="black")
        ImageDraw.Draw(ink).text((left + 19, 80), digit, 255, font, anchor="mm")
    picture.paste("black", mask=ink)
    assert len(spans.digits(read(picture))) >= 12
    assert share(covered(unsee.scan(picture, kinds="pii"), (130, 760)), ink) == 1


def test_plain_digits_are_seldom_a_national_number():
    rng = Random(0)
    numbers = ("".join(rng.choices("0123456789", k=rng.randint(6, 20))) for _ in range(2000))
    assert sum(any(national.national_numbers(number)) for number in numbers) <= 2
