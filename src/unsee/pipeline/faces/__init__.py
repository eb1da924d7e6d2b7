"""A channel that redraws the faces in a picture, and leaves the rest."""
