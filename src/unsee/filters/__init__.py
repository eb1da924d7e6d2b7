"""Picture in, result out. Nothing here knows of file formats or terminals."""
