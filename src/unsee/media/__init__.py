"""Pictures in and out: formats, metadata, files and batches."""
