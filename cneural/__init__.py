"""CNeural."""
