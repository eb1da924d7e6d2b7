"""The public face of a labelled set. It can be imported without the extra that reads one."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from PIL import Image

from unsee.core import extras
from unsee.core.arrays import Array
from unsee.core.progress import Progress, silent
from unsee.data import arrays, rows, table
from unsee.data.rows import Listing

if TYPE_CHECKING:
    from unsee.data.contents import Contents

PathLike: TypeAlias = str | os.PathLike[str]
Pictures: TypeAlias = Iterable[Array | Image.Image]
_Column: TypeAlias = Iterable[int | str] | Array


def _read(listing: Listing, progress: Progress) -> "PictureSet":
    extras.check_train("a picture set", ("scipy",))
    from unsee.data.contents import Contents

    return PictureSet(Contents(listing, progress))


class PictureSet:
    """Pictures with and without a secret, to train a filter on or to audit one with.

    Making a set reads every picture once, to check it. Unless you give the split, about 30% of the
    pictures are held out as the test split, and copies of a picture stay on one side.
    """

    def __init__(self, _contents: "Contents") -> None:
        self._contents = _contents

    @classmethod
    def from_folders(
        cls, *, private: PathLike, public: PathLike, progress: Progress = silent
    ) -> "PictureSet":
        """Every picture in two folders, and in the folders inside them.

        Args:
            private: The folder of pictures that show the secret.
            public: The folder of pictures that do not.
            progress: Called with what is being done, and the share of it that is done.
        """
        return _read(rows.from_folders(Path(private), Path(public)), progress)

    @classmethod
    def from_table(
        cls,
        path: PathLike,
        *,
        secret: str,
        useful: str | None = None,
        group: str | None = None,
        progress: Progress = silent,
    ) -> "PictureSet":
        """The pictures in a CSV file's `file` column. A `split` column is honoured.

        Args:
            path: The table. Its file names count from its own folder.
            secret: The column with the secret's values: two, or up to ten.
            useful: A column that an app should still be able to predict.
            group: A column, such as a person, whose pictures stay on one side of the split.
            progress: Called with what is being done, and the share of it that is done.
        """
        return _read(table.read(Path(path), secret, useful, group), progress)

    @classmethod
    def from_arrays(
        cls,
        pictures: Pictures,
        *,
        labels: _Column,
        useful: _Column | None = None,
        groups: _Column | None = None,
        split: Iterable[str] | None = None,
        progress: Progress = silent,
    ) -> "PictureSet":
        """Pictures that are in memory. The set keeps its own copy there, as 8-bit RGB.

        Reports and messages name each picture by its index.

        Args:
            pictures: An N×H×W×C or N×H×W array, or arrays or Pillow images of any sizes. Samples
                are uint8, uint16, bool, or floats from 0 to 1, in the order RGB.
            labels: For each picture, 1 or True if it shows the secret, and otherwise 0 or False.
                For a channel or an audit, they may be up to ten other numbers or words.
            useful: For each picture, a class that an app should still be able to predict.
            groups: For each picture, a person or a clip, to keep on one side of the split.
            split: For each picture, "train", "attack", "validation" or "test".
            progress: Called with what is being done, and the share of it that is done.

        Raises:
            UnseeError: A picture has a wrong shape, type or range, or the labels do not fit.
        """
        return _read(arrays.labelled(pictures, labels, useful, groups, split), progress)

    @classmethod
    def from_public(
        cls, pictures: PathLike | Pictures, *, progress: Progress = silent
    ) -> "PictureSet":
        """Pictures without the secret, into which `train_region` pastes its `examples`.

        Args:
            pictures: A folder, or pictures as `from_arrays` takes them.
            progress: Called with what is being done, and the share of it that is done.
        """
        if isinstance(pictures, str | os.PathLike):
            return _read(rows.from_folder(Path(pictures), "public"), progress)
        return _read(arrays.unlabelled(pictures), progress)

    def __len__(self) -> int:
        return len(self._contents.rows)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What could make a result misleading. A report repeats them."""
        return tuple(self._contents.warnings)
