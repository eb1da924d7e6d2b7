"""What rides along in a file's structure. One module reads one format, or one kind of metadata."""
