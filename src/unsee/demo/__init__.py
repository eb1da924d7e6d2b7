"""The made-up pictures of `unsee demo`."""
