"""Digits and signs that are drawn from skeletons, in many styles."""
