"""Finding the writing in a photo or scan. Start with `reading.py`."""
