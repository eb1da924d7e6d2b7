"""Plates, whole people, faces in real clips, and a folder in an object store."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import av
import numpy as np
from PIL import ImageOps

import unsee
from benchmarks import commands, labelled, score, sets, video
from benchmarks.paint import COLOUR
from unsee.core.arrays import Array

# deface's own network, at a threshold at which it seldom errs
_CENTERFACE = """
import json, sys, imageio.v2 as io
from deface.centerface import CenterFace
detector = CenterFace()
frames = io.get_reader(sys.argv[1])
print(json.dumps([detector(frame, threshold=0.35)[0][:, :4].tolist() for frame in frames]))
"""


@cache
def _contents() -> dict[str, list[float]]:
    """DETR's best scores for a person and for a vehicle, in each photo of scenes/dev."""
    if not (file := sets.CACHE / "scenes-dev-detr.json").exists():
        from recipes.street import teachers

        def best(path: Path) -> list[float]:
            rgb = np.asarray(labelled.upright(path))
            found = teachers.boxes(rgb, 640, teachers.PERSON, teachers.VEHICLES)
            return [float(boxes[:, 4].max(initial=0)) for boxes in found]

        paths = sets.pictures(sets.unpacked("scenes/dev"))
        file.write_text(json.dumps({path.name: best(path) for path in paths}))
    return json.loads(file.read_text())


def _without(work: Path, column: int) -> Path:
    (folder := work / "without").mkdir()
    for name, scores in _contents().items():
        if scores[column] < 0.9:
            shutil.copy(sets.unpacked("scenes/dev") / name, folder)
    return folder


def plates(work: Path) -> None:
    print("plates", score.of_unsee(sets.unpacked("plates"), "--kinds", "plates"))
    print("16-32 px wide", score.of_unsee(sets.small_plates(), "--kinds", "plates"))
    print("without a vehicle", score.of_unsee(_without(work, 1), "--kinds", "plates"))


def people(work: Path) -> None:
    folder = sets.unpacked("people-dev")
    print("people-dev", score.of_unsee(folder, "--kinds", "people", min_side=32))
    print("without a person", score.of_unsee(_without(work, 0), "--kinds", "people"))


def _cut_together(target: Path) -> Path:
    """Shots of up to 30 frames from each real clip in turn, upright and at 640×480."""
    with av.open(target, "w") as made:
        track = made.add_stream("libx264", 25, {"crf": "16"}, width=640, height=480)
        for path in [*sorted(sets.unpacked("video").iterdir()), *_more_clips()]:
            with av.open(path) as file:
                for frame in list(file.decode(video=0))[:60][-30:]:
                    image = frame.to_image().rotate(frame.rotation, expand=True)
                    shown = av.VideoFrame.from_image(ImageOps.fit(image, (640, 480)))
                    made.mux(track.encode(shown))
        made.mux(track.encode(None))
    return target


def _more_clips() -> list[Path]:
    return sorted((sets.CACHE / "asl_gestures").glob("*.mkv"))


def clips(work: Path) -> None:
    """A face counts as there if CenterFace finds it in that frame."""
    path, result = _cut_together(work / "cuts.mp4"), video.Score()
    found = json.loads(
        subprocess.check_output([commands.peer("python"), "-c", _CENTERFACE, path]).splitlines()[-1]
    )
    made = commands.hide(path, work / "out.mp4", "--kinds", "faces", "--fill", COLOUR)
    for number, ((_, rgb), boxes) in enumerate(
        zip(video.frames(made, "rgb24"), found, strict=True)
    ):
        result.add_frame(str(number), rgb, [_octagon(np.float32(box)) for box in boxes])
    print(f"faces in {len(found)} frames of {4 + len(_more_clips())} shots: {result}")


def _octagon(box: Array) -> Array:
    """A face leaves its box's corners empty."""
    steps = np.array([(-1, -0.5), (-0.5, -1), (0.5, -1), (1, -0.5)])
    return np.float32(
        (box[:2] + box[2:]) / 2 + np.vstack([steps, -steps]) * (box[2:] - box[:2]) / 2
    )


def speed(work: Path) -> None:
    """The search alone, on the photos of people-dev at 640 px."""
    paths = sets.pictures(sets.unpacked("people-dev"))
    photos = [np.asarray(ImageOps.contain(labelled.upright(path), (640, 640))) for path in paths]
    seconds = {}
    for kind in ("faces", "people", "plates"):
        hider, runs = unsee.load(kinds=kind), []
        for photo in photos:
            started = time.perf_counter()
            hider.scan(photo)
            runs.append(time.perf_counter() - started)
        seconds[kind] = statistics.median(runs)
        print(f"{kind}: {seconds[kind] / seconds['faces']:.2f} of faces ({seconds[kind]:.3f} s)")


def s3(work: Path) -> None:
    from benchmarks import store

    folder, runs = sets.unpacked("codes-dev"), []
    names = {path.name: path.read_bytes() for path in sets.pictures(folder)}
    with store.running() as server:
        server.files.pipe({f"{store.BUCKET}/in/{name}": data for name, data in names.items()})
        os.environ |= server.environment()
        for number in range(2):
            places = (
                (folder, work / str(number)),
                (f"s3://{store.BUCKET}/{n}" for n in ("in", number)),
            )
            runs.append([commands.seconds(commands.words("hide", a, "-o", b)) for a, b in places])
        is_same = server.tree("0") == {name: (work / "0" / name).read_bytes() for name in names}
    disk, remote = np.mean(runs, axis=0)
    print(
        f"S3 over disk: {remote / disk:.2f} ({remote:.1f} s, {disk:.1f} s); same bytes: {is_same}"
    )


def main() -> None:
    parts = {part.__name__: part for part in (plates, people, clips, speed, s3)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for part in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as name:
            parts[part](Path(name))


if __name__ == "__main__":
    main()
