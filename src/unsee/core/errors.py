"""The errors that callers are meant to handle, and words for those of the system."""

import errno
import sys

_ADVICE = {
    errno.ENOENT: "check its name",
    errno.ENOTDIR: "part of its path is a file, not a folder",
    errno.EEXIST: "part of its path is a file, not a folder",
    errno.EISDIR: "give a file in its place",
    errno.ELOOP: "check where its links lead",
    errno.EACCES: "check its permissions and its folder's",
    errno.EPERM: "check its permissions and its folder's",
    errno.EROFS: "choose another place",
    errno.ENOSPC: "free some space, or choose another place",
    errno.EDQUOT: "free some space, or choose another place",
    errno.EFBIG: "choose a disk that takes larger files",
    errno.ENAMETOOLONG: "choose a shorter name",
    errno.EMFILE: "raise the limit with ulimit -n",
    errno.EIO: "check the disk",
}


class UnseeError(ValueError):
    """A picture, a setting or a file of regions cannot be used. The message says why."""


class NotAPictureError(UnseeError):
    """The content is in no format that unsee reads."""


def is_closed_pipe(error: OSError) -> bool:
    """Windows calls it an invalid argument."""
    is_invalid = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return is_invalid or isinstance(error, BrokenPipeError)


def cause(error: OSError) -> str:
    """What went wrong, and what to do about it."""
    if is_closed_pipe(error):
        return "its reader has closed it"
    advice = _ADVICE.get(error.errno or 0)
    return f"{error.strerror}; {advice}" if advice else error.strerror or str(error)
