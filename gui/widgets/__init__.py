"""Building blocks for panels."""
