import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import psutil
import pytest
from pictures import BOX, PAYLOAD, decodes, encoded, opened, photo
from PIL import Image
from serving import served

import unsee
from unsee.cli import serve
from unsee.web import uploads

PHOTO = encoded(photo(), "JPEG", comment="at home")
TOKEN = "correct-horse-battery"


@pytest.fixture(scope="module")
def client():
    with served() as client:
        yield client


def started(client, *headers):
    """A request whose body has not been sent."""
    connection = socket.create_connection(("127.0.0.1", client.base_url.port), 20)
    connection.sendall(
        "\r\n".join(["POST /v1/hide HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()
    )
    return connection


def test_hide_and_scan_give_what_the_library_gives(client):
    reply = client.post("/v1/hide", content=PHOTO)
    assert reply.headers["content-type"] == "image/jpeg"
    assert reply.content == unsee.hide(PHOTO)
    assert (decodes(PHOTO), decodes(reply.content)) == ([PAYLOAD], [])
    assert b"at home" not in reply.content
    found = client.post("/v1/scan", params={"kinds": "Codes"}, content=PHOTO).json()
    assert (found["width"], found["height"], found["looked_for"]) == (400, 300, ["codes"])
    assert tuple(unsee.Region(**row) for row in found["regions"]) == unsee.scan(PHOTO)
    query = {"regions": json.dumps(found["regions"]), "fill": "ff00ff"}
    assert client.post("/v1/hide", params=query, content=PHOTO).content == unsee.hide(
        PHOTO, fill="#ff00ff"
    )
    assert client.get("/healthz").json() == {"status": "ok", "version": unsee.__version__}


@pytest.mark.parametrize(
    ("query", "body", "status", "cause"),
    [
        ("", b"", 415, "empty"),
        ("", b"PK\3\4", 415, "not a picture"),
        ("", PHOTO[:900], 422, "damaged JPEG"),
        ("", encoded(Image.new("1", (12_000, 12_000))), 422, "limit of 120 MP"),
        ("kind=faces", PHOTO, 422, "kind: Extra"),
        ("kinds=", PHOTO, 422, "the kinds are"),
        ("kinds=codes&kinds=cats", PHOTO, 422, "'cats'"),
        ("fill=bar&fill=mosaic", PHOTO, 422, "more than once"),
        ("fill=blur", PHOTO, 422, "the fill must be"),
        ("threshold=nan", PHOTO, 422, "threshold"),
        ("regions={}", PHOTO, 422, "regions"),
        ("regions=[{}]", PHOTO, 409, "polygon"),
        ("regions=[]&kinds=codes", PHOTO, 409, "looks for nothing"),
        ('regions=[{"polygon":[[900,900],[950,900],[950,950]]}]', PHOTO, 409, "outside"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_bad_input_gets_its_cause(client, query, body, status, cause):
    reply = client.post(f"/v1/hide?{query}", content=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)


def test_a_body_over_the_limit_is_refused_unread(client):
    with started(client, f"Content-Length: {uploads.MOST_BYTES + 1}") as connection:
        assert b" 413 " in connection.recv(999)
    assert client.post("/v1/hide", content=(bytes(2**20) for _ in range(65))).status_code == 413


def test_options_can_travel_in_a_form(client):
    def sent(route, fields, query=""):
        return client.post(f"/v1/{route}{query}", files={"file": PHOTO}, data=fields)

    plain = client.post("/v1/hide?fill=bar", content=PHOTO).content
    regions = json.dumps(sent("scan", {"kinds": ["codes"]}).json()["regions"])
    assert sent("hide", {"regions": regions}, "?fill=bar").content == plain
    assert sent("hide", {"regions": "[]"}, "?fill=bar").content != plain
    assert "more than once" in sent("hide", {"fill": "bar"}, "?fill=bar").text
    misspelt = sent("hide", {"mtach": "Jane Roe"})
    assert (misspelt.status_code, "Jane" in misspelt.text) == (422, False)
    assert client.post("/v1/hide", files={"photo": PHOTO}).status_code == 415
    whole = client.build_request("POST", "/v1/hide", files={"file": PHOTO, "match": b"Jane Roe"})
    kind = {"Content-Type": whole.headers["Content-Type"]}
    assert "cut short" in client.post("/v1/hide", content=whole.read()[:-50], headers=kind).text


def test_overload_is_refused_at_once_and_passes(client):
    waiting = [
        started(client, "Content-Length: 9", "Expect: 100-continue")
        for _ in range(uploads.MOST_WAITING)
    ]
    assert all(b" 100 " in connection.recv(99) for connection in waiting)
    reply = client.post("/v1/hide", content=PHOTO)
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "1")
    for connection in waiting:
        connection.close()
    assert client.get("/healthz").status_code == 200
    assert client.post("/v1/hide", content=PHOTO).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1234", "Origin": "http://localhost:1234"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "evil.example", "Origin": "http://evil.example"}, 403),
        ({"Host": "localhost.evil.example"}, 403),
        ({"Origin": "http://evil.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers, status):
    assert client.post("/v1/scan", content=PHOTO, headers=headers).status_code == status
    assert client.get("/", headers=headers).status_code == status


@pytest.mark.slow
def test_a_token_guards_every_upload(run, tmp_path):
    assert "needs a token" in run("serve", "--host", "0.0.0.0").stderr
    assert "16 or more" in run("serve", env=os.environ | {"UNSEE_TOKEN": "short"}).stderr
    (tmp_path / "token").write_text(f"{TOKEN}\r\n", "utf-16")
    with served("--token-file", tmp_path / "token", "--allow-host", "Unsee.example") as client:
        for route in ("/v1/hide", "/v1/scan", "/page/settings"):
            for token, status in (("wrong", 401), (TOKEN, 200)):
                headers = {"Authorization": f"Bearer {token}", "Host": "unsee.example"}
                assert client.post(route, content=PHOTO, headers=headers).status_code == status
            assert client.post(route, content=PHOTO).status_code == 401
        assert client.get("/healthz").status_code == 200
        assert "another --port" in run("serve", "--port", client.base_url.port).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_token_file_is_read_however_it_was_saved_or_is_named(tmp_path, encoding):
    with pytest.raises(unsee.UnseeError, match=r"token\.txt cannot be read"):
        serve._token(path := tmp_path / "token.txt")
    path.write_text(f"\ufeff{TOKEN}\r\n", encoding)
    assert serve._token(path) == TOKEN
    path.write_text("\ufeffshort", encoding)
    with pytest.raises(unsee.UnseeError, match=r"token\.txt .* 16 or more"):
        serve._token(path)


def test_a_name_stays_text_in_its_header(client):
    reply = client.post("/v1/hide", params={"name": '../é";\r\nSet-Cookie: a.png'}, content=PHOTO)
    plain, exact = reply.headers["content-disposition"].split("; filename*=UTF-8''")
    assert plain == 'attachment; filename="___Set-Cookie_ a.unsee.jpg"'
    assert unquote(exact) == 'é";Set-Cookie: a.unsee.jpg'
    assert "set-cookie" not in reply.headers


@pytest.mark.slow
def test_each_client_gets_its_own_answer(client):
    def asked(number):
        picture = photo(number)
        reply = client.post(
            "/v1/hide", params={"fill": f"0000{number:02x}"}, content=encoded(picture)
        )
        answer = np.asarray(opened(reply.content))
        return (answer[BOX] == (0, 0, number)).all() and (answer[250:] == picture[250:]).all()

    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(asked, range(32)))


@pytest.mark.skipif(sys.platform != "linux", reason="counts writes as Linux does")
def test_an_upload_is_written_nowhere(client):
    noise = np.random.default_rng(0).integers(0, 255, (1200, 1200, 3), np.uint8)
    client.post("/v1/scan", content=encoded(noise[:99], "BMP"))
    before = psutil.Process(client.pid).io_counters().write_chars
    assert client.post("/v1/scan", content=encoded(noise, "BMP")).status_code == 200
    assert psutil.Process(client.pid).io_counters().write_chars - before < 10_000


@pytest.mark.slow
def test_schemathesis_finds_no_fault(client, tmp_path):
    if int(version("schemathesis").split(".")[0]) < 4:
        pytest.skip("needs schemathesis 4, which the oldest FastAPI rules out")
    words = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{client.base_url}openapi.json",
    ]
    words += ["--checks", "all", "--max-examples", "20", "--seed", "0"]
    env = os.environ | {"no_proxy": "*"}
    done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
