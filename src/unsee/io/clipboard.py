"""The system's clipboard, as a PNG. Pillow reads it, and each system's own program writes it."""

import os
import shutil
import subprocess
import sys
from io import BytesIO

from PIL import Image, ImageGrab

from unsee.core.errors import UnseeError
from unsee.io.pictures import conversion, pillow

_PATIENCE = 20  # seconds
_WINDOWS = (
    "Add-Type -AssemblyName System.Windows.Forms, System.Drawing;"
    "$png = New-Object IO.MemoryStream; [Console]::OpenStandardInput().CopyTo($png);"
    "[Windows.Forms.Clipboard]::SetImage([Drawing.Image]::FromStream($png))"
)
_MACOS = (
    "ObjC.import('AppKit'); const board = $.NSPasteboard.generalPasteboard;"
    "const png = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;"
    "board.clearContents; if (!board.setDataForType(png, 'public.png')) throw 'refused'"
)


def _writer() -> list[str]:
    """A command that takes a PNG on its standard input."""
    if sys.platform == "win32":
        return ["powershell", "-NoProfile", "-STA", "-Command", _WINDOWS]
    if sys.platform == "darwin":
        return ["osascript", "-l", "JavaScript", "-e", _MACOS]
    # The same choice as Pillow makes for reading, so that the original is what gets replaced.
    if shutil.which("wl-copy") and (
        os.environ.get("WAYLAND_DISPLAY") or not os.environ.get("DISPLAY")
    ):
        return ["wl-copy", "--type", "image/png"]
    return ["xclip", "-selection", "clipboard", "-t", "image/png", "-i"]


def read() -> bytes:
    try:
        held = ImageGrab.grabclipboard()
    except NotImplementedError:
        raise UnseeError("it needs wl-clipboard on Wayland, or xclip on X11") from None
    except (OSError, Image.DecompressionBombError) as error:
        raise UnseeError(f"no picture can be read from it ({str(error).strip()})") from None
    if not isinstance(held, Image.Image):
        raise UnseeError("it holds no picture")
    conversion.to_pillow(pillow.to_frame(held)).save(png := BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


def write(png: bytes) -> None:
    command, nowhere = _writer(), subprocess.DEVNULL
    try:  # on Linux a child stays to serve the picture, and would hold a pipe open
        subprocess.run(
            command, input=png, stdout=nowhere, stderr=nowhere, check=True, timeout=_PATIENCE
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise UnseeError(f"{command[0]} could not replace it ({type(error).__name__})") from None
