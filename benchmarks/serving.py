"""The API: its time beside the library's, its answers and memory under load, and schemathesis."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from random import Random

import httpx
import psutil
from PIL import Image

import unsee
from benchmarks import commands, sets


def _jpegs(count: int, size: tuple[int, int] | None) -> list[bytes]:
    made = []
    for path in sets.pictures(sets.unpacked("codes-dev"))[::4][:count]:
        image = Image.open(path).convert("RGB")
        image.resize(size or image.size).save(file := BytesIO(), "JPEG", quality=90)
        made.append(file.getvalue())
    return made


def speed(client: httpx.Client, server: psutil.Process) -> None:
    ratios = []
    for data in _jpegs(20, (1632, 1224)) * 3:
        start = time.perf_counter()
        expected = unsee.hide(data)
        middle = time.perf_counter()
        assert client.post("/v1/hide", content=data).content == expected
        ratios.append((time.perf_counter() - middle) / (middle - start))
    print(f"a 2 MP photo, the API's time over the library's: {statistics.median(ratios):.2f}")


def _malformed(rng: Random, data: bytes) -> tuple[str, bytes]:
    cut, noise = data[: len(data) // 2], rng.randbytes(5000)
    bodies = [("", b""), ("", cut), ("", noise), ("", data[:3] + noise)]
    return rng.choice(bodies + [(query, data) for query in ("kinds=cats", "threshold=7", "x=1")])


def load(client: httpx.Client, server: psutil.Process) -> None:
    pictures = _jpegs(100, None)
    expected, memory, lock = [unsee.hide(data) for data in pictures], [], threading.Lock()

    def asked(number: int) -> str:
        rng, is_sound = Random(number), number % 10 > 0
        index = rng.randrange(len(pictures))
        query, body = ("", pictures[index]) if is_sound else _malformed(rng, pictures[index])
        reply = client.post(f"/v1/hide?{query}", content=body)
        with lock:
            memory.append(server.memory_info().rss / 2**20)
        if is_sound:
            return "its own answer" if reply.content == expected[index] else "WRONG"
        return f"malformed, {reply.status_code}"

    with ThreadPoolExecutor(16) as pool:
        print("2,000 requests:", dict(Counter(pool.map(asked, range(2000)))))
    quarters = [f"{max(memory[start : start + 500]):.0f}" for start in range(0, 2000, 500)]
    print(f"peak memory in each quarter of them: {', '.join(quarters)} MB")


def schema(client: httpx.Client, server: psutil.Process) -> None:
    words = [Path(sys.executable).with_name("schemathesis"), "run", "--checks", "all"]
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"no_proxy": "*"}
        subprocess.run([*words, f"{client.base_url}openapi.json"], cwd=folder, env=env)


def main() -> None:
    parts = {part.__name__: part for part in (speed, load, schema)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    chosen, words = parser.parse_args().parts, commands.words("serve", "--port", 0)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                for part in chosen:
                    parts[part](client, psutil.Process(server.pid))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
