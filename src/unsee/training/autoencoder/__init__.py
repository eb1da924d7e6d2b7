"""Training the obfuscator of Raval et al., which redraws the whole picture."""
