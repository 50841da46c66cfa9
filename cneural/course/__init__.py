"""Lessons: ready-made comparisons that each show one idea."""
