"""The ways in which work ends early without being a bug."""


class CNeuralError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


class Failed(CNeuralError):
    """The input was fine, but the work did not come off."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""
