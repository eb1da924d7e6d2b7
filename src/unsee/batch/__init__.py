"""Many files: jobs, the local and the Ray engine, resuming, and the manifest."""
