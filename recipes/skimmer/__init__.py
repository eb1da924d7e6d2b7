"""The recipe of the network that skims lines of print."""
