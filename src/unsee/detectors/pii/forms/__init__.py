"""Values that forms, tickets and cards give away by their labels and their layout."""
