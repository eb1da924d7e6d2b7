"""How smoothly a region is dragged on the review page, in a 12 MP photo with 200 regions."""

import json
import sys
import tempfile
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import sets

_TIMING = """() => {
    window.gaps = [];
    let last = performance.now();
    requestAnimationFrame(function tick(now) {
        gaps.push(now - last);
        last = now;
        requestAnimationFrame(tick);
    });
}"""


def main() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
    import browser
    from serving import served

    scene = Image.open(sets.pictures(sets.unpacked("scenes/dev"))[0]).convert("RGB")
    scene.resize((4000, 3000)).save(photo := BytesIO(), "JPEG", quality=90)
    square = np.array([(0, 0), (120, 0), (120, 120), (0, 120)])
    places = [(x, y) for x in range(50, 3950, 195) for y in range(50, 2950, 290)]
    regions = [{"polygon": (square + place).tolist(), "fill": "bar"} for place in places]
    saved = {"version": 2, "pictures": [{"file": "a.jpg", "regions": regions}]}
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.chromium() as chromium,
        served() as client,
        browser.visited(chromium, str(client.base_url)) as editor,
    ):
        Path(folder, "a.json").write_text(json.dumps(saved))
        editor.open({"a.jpg": photo.getvalue()})
        editor.ready()
        editor["regions-file"].set_input_files(Path(folder, "a.json"))
        editor.button("Cover 200").wait_for()
        editor.ready()
        editor.button("Move").click()
        page, path = editor.page, (editor.on_screen(110, 110), editor.on_screen(3800, 2800))
        page.evaluate(_TIMING)
        page.wait_for_timeout(3000)
        idle = np.median(page.evaluate("gaps.splice(0)"))
        page.mouse.move(*path[0])
        page.mouse.down()
        page.mouse.move(*path[1], steps=200)
        gaps = page.evaluate("gaps.splice(0)") / idle
        page.mouse.up()
    middle, slow = np.quantile(gaps, (0.5, 0.95))
    print(f"time between frames, over an idle page's: median {middle:.2f}; 95% {slow:.2f}")


if __name__ == "__main__":
    main()
