"""The seeded clips through `unsee live` at 30 frames a second, from a pipe to a pipe."""

import argparse
import subprocess
import time
from threading import Thread
from typing import IO

import av
import numpy as np

from benchmarks import commands, footage, video
from unsee.core.arrays import Array

_WIDTH, _HEIGHT, _LEAD_IN = 1280, 720, 30
_PLACES = [row * _WIDTH + column for row in (0, 360, 719) for column in (0, 640, 1272)]


def _stamp(number: int) -> list[int]:
    """Faint, and in nine places, since a fill may cover some."""
    digits = [120 + (number >> shift & 7) for shift in (9, 6, 3, 0)]
    return digits + [247 - digit for digit in digits]


def _number(samples: Array, last: int) -> int:
    """A frame that is covered whole counts as the next, which can only overstate its delay."""
    stamps = [samples[place : place + 8].tolist() for place in _PLACES]
    numbers = [sum(d - 120 << 9 - 3 * n for n, d in enumerate(stamp[:4])) for stamp in stamps]
    read = (n for n, stamp in zip(numbers, stamps, strict=True) if _stamp(n) == stamp)
    return next(read, last + 1)


def _feed(pipe: IO[bytes], frames: list[Array], sent: list[float]) -> None:
    """As a camera does. The first frames only let the command start."""
    pipe.write(f"YUV4MPEG2 W{_WIDTH} H{_HEIGHT} F30:1 Ip A1:1 C420mpeg2\n".encode())
    start = 0.0
    for number, frame in enumerate(frames):
        start = time.monotonic() if number <= _LEAD_IN else start
        due = start + max(number - _LEAD_IN, 1) / footage.RATE
        time.sleep(max(due - time.monotonic(), 0))
        sent.append(due)
        pipe.writelines([b"FRAME\n", frame.data])
        pipe.flush()
    pipe.close()


def measure(frames: list[Array], labels: list[list[Array]], delay: float, fill: str) -> None:
    words = commands.words("live", "-", "--to", "-", "--fill", fill, "--delay", delay)
    pipe, sent, got = subprocess.PIPE, [], []
    spare = [np.ones(len(frames[0]) + 6, np.uint8) for _ in range(len(frames) + 1)]
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as command:
        Thread(target=_feed, args=(command.stdin, frames, sent)).start()
        command.stdout.readline()
        while command.stdout.readinto(buffer := spare.pop()):
            got.append((time.monotonic(), buffer[6:]))
    score, delays, number = video.Score(), [], 0
    for arrival, samples in got:
        if (number := _number(samples, number)) >= _LEAD_IN:
            delays.append((arrival - sent[number]) * footage.RATE)
            frame = av.VideoFrame.from_ndarray(samples.reshape(-1, _WIDTH), "yuv420p")
            rgb = frame.to_ndarray(format="rgb24", src_colorspace="itu709")
            score.add_frame(str(number - _LEAD_IN), rgb, labels[number - _LEAD_IN])
    middle, high = np.percentile(delays, [50, 95])
    print(
        f"--delay {delay} --fill {fill}: {len(delays) / len(labels):.1%} of frames delivered;"
        f" delay in frames: median {middle:.2f}, 95th percentile {high:.2f}",
        "" if fill == "inpaint" else score,
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--clips", type=int, default=21)
    args = parser.parse_args()
    clips = [footage.codes(args.first_seed + number) for number in range(args.clips)]
    frames = [f.ravel().copy() for path, _ in clips for _, f in video.frames(path, "yuv420p")]
    frames = [frames[0].copy() for _ in range(_LEAD_IN)] + frames
    for number, frame in enumerate(frames):
        frame[np.add.outer(_PLACES, range(8))] = _stamp(number)
    for delay, fill in ((0, "inpaint"), (0, "#ff00ff"), (1, "#ff00ff")):
        measure(frames, [row for _, labels in clips for row in labels], delay, fill)


if __name__ == "__main__":
    main()
