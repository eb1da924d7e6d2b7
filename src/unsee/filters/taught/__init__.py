"""Running a filter that was taught a secret: its finder, its decoys and its fill."""
