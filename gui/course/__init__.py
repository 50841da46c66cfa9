"""The course in the window: a card that sets each step's scene, and the Learn menu."""
