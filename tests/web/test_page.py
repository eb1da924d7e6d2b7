import shutil

import numpy as np
import pytest
from pictures import BOX, PAYLOAD, decodes, encoded, opened, photo
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from serving import served

import unsee

pytestmark = pytest.mark.slow

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
expect.set_options(timeout=30_000)
GIVE = """([kind, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], `${kind}.png`));
    document.body.dispatchEvent(kind === "drop"
        ? new DragEvent(kind, { dataTransfer: data, bubbles: true })
        : new ClipboardEvent(kind, { clipboardData: data, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def browser():
    with served() as client, sync_playwright() as playwright:
        # No name resolves, so the browser's own services reach nothing either.
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        yield (
            playwright.chromium.launch(executable_path=CHROMIUM, args=offline),
            str(client.base_url),
        )


@pytest.fixture
def page(browser):
    chromium, address = browser
    context = chromium.new_context(
        base_url=address, permissions=["clipboard-read", "clipboard-write"]
    )
    page, urls, errors = context.new_page(), [], []
    page.on("request", lambda request: urls.append(request.url.removeprefix("blob:")))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto("/")
    page.wait_for_selector("body[data-ready]")
    yield page
    context.close()
    assert all(url.startswith(address) for url in urls)
    assert errors == []


def choose(page, data, name="photo.png"):
    with page.expect_file_chooser() as chooser:
        page.locator("#choose").press("Enter")
    chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": data})


def download(page):
    expect(page.locator("#download")).to_be_enabled()
    with page.expect_download() as started:
        page.locator("#download").press("Enter")
    return started.value.path().read_bytes(), started.value.suggested_filename


def test_the_download_is_the_commands_output_and_the_name_stays_text(page):
    data = encoded(photo(), "JPEG", comment="at home")
    choose(page, data, "<img src=x onerror=alert(1)>.jpg")
    made, name = download(page)
    assert made == unsee.hide(data)
    assert (decodes(data), decodes(made)) == ([PAYLOAD], [])
    assert name.endswith(".unsee.jpg")
    expect(page.locator("#pictures")).to_have_text("<img src=x onerror=alert(1)>.jpg")
    expect(page.locator("img")).to_have_count(2)


def test_regions_are_removed_added_and_moved_by_keyboard(page):
    choose(page, encoded(photo()))
    expect(page.locator("#download")).to_be_enabled()
    page.locator("#fill").press("End")
    page.locator("#add").focus()
    for key in ("Tab", "Delete"):
        page.keyboard.press(key)
    assert decodes(download(page)[0]) == [PAYLOAD]
    page.locator("#add").press("Enter")
    for key in ["ArrowLeft"] * 10 + ["Shift+ArrowDown"] * 5:
        page.keyboard.press(key)
    rows, columns = np.nonzero((np.asarray(opened(download(page)[0])) != photo()).any(axis=2))
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (120, 200, 120, 200)


def test_a_region_drawn_on_a_turned_photo_lands_there_and_outlasts_a_new_search(page):
    (exif := Image.Exif())[274] = 6
    choose(page, encoded(np.rot90(photo()).copy(), "TIFF", exif=exif), "scan.tif")
    expect(page.locator("polygon")).to_have_count(1)
    page.select_option("#fill", "colour")
    place = page.locator("#outlines").bounding_box()
    page.mouse.move(place["x"] + 20, place["y"] + 200)
    page.mouse.down()
    page.mouse.move(place["x"] + 90, place["y"] + 260)
    page.mouse.up()
    expect(page.locator("polygon")).to_have_count(2)
    made = np.asarray(opened(download(page)[0]))
    assert made[BOX].max() == made[202:258, 22:88].max() == 0 < made[270:].min()
    page.get_by_label("Codes").uncheck()
    expect(page.locator("#regions")).to_have_text("Remove region 1")


@pytest.mark.parametrize("way", ["drop", "paste"])
def test_a_picture_that_is_dropped_or_pasted_can_be_copied(page, way):
    page.evaluate(GIVE, [way, list(encoded(photo()))])
    page.locator("#copy").click()
    expect(page.locator("#status")).to_contain_text("on the clipboard")
    copied = page.evaluate(
        """async () => {
            const blob = await (await navigator.clipboard.read())[0].getType("image/png");
            return [...new Uint8Array(await blob.arrayBuffer())];
        }"""
    )
    assert (np.asarray(opened(bytes(copied)).convert("RGB")) == unsee.hide(photo())).all()


def test_every_frame_can_be_looked_at(page):
    frames = [Image.fromarray(photo()[::-1, :140]).resize((400, 300)), Image.fromarray(photo())]
    choose(page, encoded(frames[0], "TIFF", save_all=True, append_images=frames[1:]))
    expect(page.locator("#status")).to_contain_text("1 region covered in 1 of 2 frames")
    expect(page.locator("polygon")).to_have_count(0)
    page.locator("#add").click()
    page.locator("#repeat").click()
    expect(page.locator("#status")).to_contain_text("3 regions covered in 2 of 2 frames")
    page.locator("#frame").press("ArrowUp")
    expect(page.locator("polygon")).to_have_count(2)


def test_a_bad_file_is_named_and_offers_nothing(page):
    choose(page, encoded(photo()))
    expect(page.locator("#download")).to_be_enabled()
    choose(page, b"notes", "notes.png")
    expect(page.locator("#status")).to_contain_text("notes.png: it is not a picture")
    expect(page.locator("#download")).to_be_hidden()
    page.get_by_role("button", name="photo.png").click()
    assert not decodes(download(page)[0])


def test_the_api_page_shows_every_route(page):
    page.goto("/docs")
    expect(page.locator("h2")).to_have_text(["POST /v1/hide", "POST /v1/scan", "GET /healthz"])
