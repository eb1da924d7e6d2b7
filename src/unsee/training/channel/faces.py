"""Turning a picture set into one of its main faces, aligned as the filter will align them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from unsee.core.arrays import Array
from unsee.core.errors import UnseeError
from unsee.core.progress import Progress, counting
from unsee.core.threads import mapped
from unsee.data.contents import Contents
from unsee.data.rows import Side
from unsee.data.store import Store, room
from unsee.detectors.faces import alignment, yunet
from unsee.detectors.faces.alignment import Face, Pose
from unsee.nn.budget import Budget
from unsee.pipeline.faces.aligner import Aligner
from unsee.training.channel import aligning
from unsee.transforms.channel import MOST_DRAWN

_SAMPLE, _MOST_FOR_ALIGNER = 500, 20_000
_NEARLY_ALL = 0.95
_ALIKE = 0.17  # the distance from the usual frame within which a face is framed like the others
_ALIGNERS_SIDE = 64


@dataclass(frozen=True)
class Crops:
    contents: Contents
    aligner: bytes
    left_out: int
    """Pictures without a face that can be aligned."""


def _main_faces(contents: Contents, places: Array, progress: Progress) -> dict[int, Face]:
    """By place, of the pictures that have one."""
    found = mapped(lambda place: alignment.largest(contents.rgb(place)), places)
    faces = counting(found, len(places), "Finding faces", progress)
    return {place: face for place, face in zip(places.tolist(), faces, strict=True) if face}


def _usual(faces: dict[int, Face], sizes: Array, count: int) -> Array | None:
    """If these pictures are all framed alike, the offset from their own frame to the faces'."""
    pairs = [(Pose.filling(sizes[place]), face.pose) for place, face in faces.items()]
    if sum(face.pose.fills(sizes[place]) for place, face in faces.items()) >= _NEARLY_ALL * count:
        return np.zeros(4)
    usual = np.median([picture.offset(pose) for picture, pose in pairs], axis=0)
    alike = sum(picture.moved(usual).distance(pose) < _ALIKE for picture, pose in pairs)
    return usual if alike >= _NEARLY_ALL * count else None


def _aligner(contents: Contents, poses: dict[int, Pose], budget: Budget) -> bytes:
    places = [place for place in poses if contents.sides[place] == Side.TRAIN][:_MOST_FOR_ALIGNER]
    with Store() as store:
        crops = mapped(lambda p: poses[p].crop(contents.rgb(p), _ALIGNERS_SIDE), places)
        store.extend(counting(crops, len(places), "Preparing faces", budget.progress))
        effort = budget.effort("Learning to align faces", aligning.PLANNED)
        return aligning.trained(store, contents.labels[places], effort)


@contextmanager
def cropped(contents: Contents, budget: Budget) -> Iterator[Crops]:
    """Pictures that were aligned already keep their own frames, which the aligner then learns."""
    yunet.session()
    sample = contents.on(Side.TRAIN)[:_SAMPLE]
    used = np.flatnonzero(np.isin(contents.sides, (Side.TRAIN, Side.ATTACK)))
    if not (faces := _main_faces(contents, sample, budget.progress)):
        raise UnseeError("no face was found in the training pictures; leave --on out")
    if (usual := _usual(faces, contents.sizes, len(sample))) is None:
        faces |= _main_faces(contents, np.setdiff1d(used, sample), budget.progress)
        poses = {place: face.pose for place, face in faces.items()}
    else:
        poses = {place: Pose.filling(contents.sizes[place]).moved(usual) for place in used.tolist()}
    aligner = Aligner(graph := _aligner(contents, poses, budget))
    if usual is not None and not usual.any():
        yield Crops(contents, graph, 0)
        return
    smaller = np.quantile([abs(pose.side) for pose in poses.values()], 0.25)
    side = int(np.clip(smaller // 8 * 8, 32, MOST_DRAWN))
    with TemporaryDirectory() as folder:

        def written(place: int) -> Path | None:
            rgb, path = contents.rgb(place), Path(folder, f"{place}.png")
            if not (pose := aligner.pose(rgb, faces[place]) if usual is None else poses[place]):
                return None
            with room():
                Image.fromarray(pose.crop(rgb, side)).save(path, compress_level=1)
            return path

        done = counting(mapped(written, poses), len(poses), "Aligning faces", budget.progress)
        paths = {place: path for place, path in zip(poses, done, strict=True) if path}
        yield Crops(contents.replaced(paths, side), graph, len(used) - len(paths))
