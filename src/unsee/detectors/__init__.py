"""One module or folder for each kind of secret. `registry` lists them. None knows a file format."""
