"""Playwright cannot drive a stock Firefox, so one walk through the page goes by Marionette."""

import shutil
import socket

import clips
import numpy as np
import pytest
from browser import box_of
from pictures import MAGENTA, decodes, encoded, opened, photo
from serving import served

marionette = pytest.importorskip("marionette_driver.marionette")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not FIREFOX, reason="needs Firefox")]


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prefs = {
        "network.dns.disabled": True,  # so the browser's own services reach nothing
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    driver = marionette.Marionette(port=port, bin=FIREFOX, headless=True, prefs=prefs)
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.timeout.implicit = 60
        yield driver
    finally:
        driver.quit(clean=True, in_app=False)
        driver.cleanup()


def test_a_picture_and_a_clip_are_edited_and_downloaded(firefox, tmp_path):
    from marionette_driver import Wait

    def find(selector):
        return firefox.find_element("css selector", selector)

    def download(name):
        find("#download:enabled").click()
        path = tmp_path / name
        Wait(firefox, 120).until(lambda _: path.exists() and path.stat().st_size)
        return path.rename(tmp_path / f"last{path.suffix}")

    def drag(*points):
        stage = find("#stage")
        firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [stage])
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        for number, point in enumerate(points):
            x, y = np.subtract(point, (200, 150)) * stage.rect["width"] / 400
            mouse.pointer_move(round(x), round(y), origin=stage)
            if not number:
                mouse.pointer_down()
        mouse.pointer_up().perform()

    (tmp_path / "a.png").write_bytes(encoded(photo()))
    clips.write(tmp_path / "b.mp4", clips.sliding(6))
    with served("--fill", "#ff00ff") as client:
        firefox.navigate(str(client.base_url))
        find("body[data-ready]")
        find("#chosen").send_keys(str(tmp_path / "a.png"))
        for width, height in ((1400, 900), (450, 800)):
            firefox.set_window_rect(width=width, height=height)
            find("#download:enabled")
            drag((20, 220), (90, 280))
            made = opened(download("a.unsee.png").read_bytes())
            paint = (np.asarray(made)[200:] == MAGENTA).all(axis=2)
            assert np.allclose(box_of(paint), (20, 20, 90, 80), atol=3)
            assert not decodes(made)
            find("#undo").click()
        find("#chosen").send_keys(str(tmp_path / "b.mp4"))
        find("#before-clip[src]")
        find("#play").click()
        Wait(firefox, 60).until(lambda _: "frame 6 of 6" in find("#place").text)
        find("#export:enabled").click()
        assert not any(map(decodes, clips.pictures(download("b.unsee.mp4"))))
    assert decodes(photo()) and decodes(clips.pictures(tmp_path / "b.mp4")[0])
