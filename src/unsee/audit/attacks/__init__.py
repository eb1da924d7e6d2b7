"""One module for each attack, and the table of attackers."""
