"""The ways in which work ends early without being a bug."""


class CNeuralError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""


class Failed(CNeuralError):
    """The input was fine, but the work did not come off."""


class Cancelled(Exception):
    """Raised by a progress callback to abandon the work that called it."""


def check_kind(name: str, given: object, kind: type, source: str) -> None:
    """For the API's arguments, where a name or a path is easily given in place of the thing."""
    if not isinstance(given, kind):
        found = type(given).__name__
        raise CNeuralError(f"{name} must be a {kind.__name__} from {source}, not this {found}.")
