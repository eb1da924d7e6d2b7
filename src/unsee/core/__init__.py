"""What every layer shares: regions, samples, geometry, networks, files and errors."""
