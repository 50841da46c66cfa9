"""Strokes and pictures to network input, and variations on training images."""
