"""Varying the training images afresh in every epoch."""
