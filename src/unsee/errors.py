"""The errors that callers are meant to handle."""


class UnseeError(ValueError):
    """A picture, a setting or a file of regions cannot be used. The message says why."""


class NotAPictureError(UnseeError):
    """The content is in no format that unsee reads."""
