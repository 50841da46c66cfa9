"""The two ways in which work ends early without being a bug."""


class CNeuralError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
