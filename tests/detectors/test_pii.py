"""The recognisers, on text as the reader might give it."""

import re

import pytest
from writing import marked_in

from unsee.detectors.pii.detector import in_text

GITHUB = "ghp_" + "a8Kl0Ix92mQz7Bv4TtY1cD3eF6gH9jN5pR2s"


def found(text):
    return marked_in(text, [(span.start, span.end) for span in in_text(text)])


@pytest.mark.parametrize(
    "marked",
    [
        "Paid with ⟦4111 1111 1111 1111⟧ today",
        "⟦5555-5555-5555-4444⟧",
        "amex ⟦3782 822463 10005⟧",
        "⟦4012888888881881⟧",
        "⟦4111 1111 1111 1111⟧ 12/27",
        "Card: ⟦**** **** **** 4242⟧",
        "CVV ⟦123⟧",
        "IBAN: ⟦DE89 3704 0044 0532 0130 00⟧ BIC COBADEFF",
        "send it to ⟦GB82WEST12345698765432⟧ please",
        "⟦NL91 ABNA 0417 1643 01⟧",
        "Write to ⟦anna.berg+x@mail.example.co.uk⟧.",
        "<⟦jörg@example.de⟧>",
        "⟦anna @example.com⟧",
        "Call ⟦+44 20 7946 0958⟧ now",
        "⟦(555) 123-4567⟧",
        "⟦415.555.0132⟧",
        "Tel: ⟦6258 0869⟧ Fax: ⟦03-6251 7978⟧",
        "⟦06 12 34 56 78⟧",
        "⟦P<UTOERIKSSON<<ANNA<MARIA<<<<<<<<<<<<<<<<<<<⟧",
        "⟦L898902C36UTO7408122F1204159ZE184226B<<<<<10⟧",
        "⟦536-90-4399⟧",
        "SSN ⟦536904399⟧",
        "from ⟦192.168.10.24⟧:8080 via ⟦2001:db8::8a2e:370:7334⟧",
        "http://⟦10.0.0.7⟧/admin",
        "inet6 ⟦fe80::1ff:fe23:4567:890a⟧/64",
        f"export GITHUB_TOKEN=⟦{GITHUB}⟧ && make",
        f"using ⟦{GITHUB}⟧ for staging",
        "⟦AKIA" + "IOSFODNN7EXAMPLE⟧",
        "aws_secret_access_key = ⟦wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY⟧",
        'password: "⟦correct horse battery⟧"',
        '{"apiKey": "⟦9f86d081884c7d659a2feaa0c55ad015⟧", "debug": true}',
        "DB_PASS=⟦letmein⟧",
        "Password: ⟦swordfish⟧",
        "Your password is ⟦Tr0ub4dor&3⟧",
        "postgres://app:⟦p@ss-w0rd⟧@db.example.com:5432/shop",
        "https://example.org/cb?token=⟦abc123xyz⟧&page=2",
        "Server=sql01;Uid=sa;Pwd=⟦hunter2⟧;Encrypt=true",
        "Authorization: Bearer ⟦abc123.def456.ghi789⟧",
        "mysql -u root -p⟦hunter2⟧ shop",
        "tool --password ⟦swordfish⟧ --verbose",
        "⟦+44 7700 900123⟧: see you",
        "Jane,⟦415-555-0132⟧,42",
        "⟦06.12.34.56.78⟧",
        "⟦138 0013 8000⟧",
        "my number is ⟦4152550132⟧",
        'password: str = "⟦Tr0ub4dor3⟧"',
        "define('DB_PASSWORD', '⟦Tr0ub4dor3⟧');",
        'conn.setPassword("⟦Tr0ub4dor3⟧");',
        "<password>⟦Tr0ub4dor3⟧</password>",
        "API_KEY_STAGING=⟦9f86d081884c7d659a2feaa0c55ad015⟧",
        "PASSWORD2=⟦Tr0ub4dor3⟧",
        'dbPass = "⟦Tr0ub4dor3⟧"',
        'const stripeKey = "⟦9f86d081884c7d659a2feaa0c55ad015⟧";',
        "Cookie: session=⟦9f86d081884c7d659a2feaa0c55ad015⟧",
        "root:⟦Tr0ub4dor3⟧@tcp(db:3306)/app",
        "redis-cli -a ⟦Tr0ub4dor3⟧",
        "Password for admin: ⟦Tr0ub4dor3⟧",
        "password=⟦hunter(2)⟧",
        "password=⟦Pa;ss=word1⟧",
        "App password: ⟦abcd efgh ijkl mnop⟧",
        'password = "⟦it\'s a secret 99⟧"',
        "the wifi password is ⟦sunflower⟧",
        "IP ⟦203.0.113.42⟧.443 > ⟦198.51.100.7⟧.51234:",
        "GET /api/hosts/⟦203.0.113.42⟧",
        "email=⟦jane%40example.com⟧",
    ],
)
def test_an_item_is_found_and_the_rest_of_its_line_is_not(marked):
    assert found(re.sub("[⟦⟧]", "", marked)) == marked


@pytest.mark.parametrize(
    "text",
    [
        "Tomato soup 6.50 Lamb stew 14.50 12.00 13.50",
        "2026-03-14 12:37:06 finished in 519044 ms",
        "Revenue 2019 2020 2021 2022",
        "Order number 1234 5678 9012 3456",
        "ISBN 978-3-16-148410-0",
        "9556001025272 2 x 3.90",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 550e8400-e29b-41d4-a716-446655440000",
        "Chrome/120.0.6099.109 version 1.2.3.4",
        "git@github.com:team/repo.git",
        "http://localhost:8080/api and https://example.org:8443",
        "npm install left-pad@1.3.0 icon@2x.png",
        "std::vector<int> values; a::b",
        "def getUserAccountSettingsById(request):",
        "/usr/lib/x86_64-linux-gnu/libQt5Core.so",
        "password = os.environ['DB_PASSWORD']",
        "Forgot your password? Reset it here",
        "Password: ********",
        "PWD=/home/user",
        "© 2026 example.com",
        "<<<<<<< HEAD",
        "def login(user, password: str, token: Optional[str] = None):",
        "self.password = password",
        "token = tokens[0]",
        'sort_key = "created_at"',
        "getUserByIdAndOrgIdV2Async",
        "Password: must be at least 8 characters",
        "Boarding pass: Gate 12",
        "Day pass: $15.00",
        "1200 1350 1500 1650",
        "x = 0.4111111111111111",
        "bind 127.0.0.1 mask 255.255.255.0",
        "TOKEN_URL=https://example.org/oauth",
    ],
)
def test_a_lookalike_is_left(text):
    assert found(text) == text


@pytest.mark.parametrize(
    "number", ["4539 1488 0343 6467", "5425233430109903", "3742 454554 00126", "374245455400126"]
)
def test_no_misread_lost_or_doubled_digit_lets_a_card_through(number):
    for place in (n for n, character in enumerate(number) if character != " "):
        slips = [*"0123456789OlSBZgx", "", number[place] * 2]
        for slip in slips if place > 1 or " " in number else "0123456789OlS":
            misread = number[:place] + slip + number[place + 1 :]
            assert len(re.sub(r"⟦.*⟧|\D", "", found(misread))) <= 1, misread
