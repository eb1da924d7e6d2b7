"""What the review page asks of the server. None of it is promised to other programs."""
