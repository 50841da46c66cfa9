"""Turning handwriting into a network's input.

`preparation` describes the input that a run needs, and `normaliser` draws a mark to match it.
The marks come from the pad's `strokes` or from `pictures`, and `characters` sorts them into digits
and signs; `finding` is the way in to both. `data_images` prepares a data set's arrays instead.
Training also uses `augmentation`, `generated` digits and the user's kept `drawings`.
"""
