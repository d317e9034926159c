"""What can go wrong, in words that a user can act on."""


class SvmLabError(ValueError):
    """Bad input or an impossible request. The message names the cause and the remedy."""


class NotSeparableError(SvmLabError):
    """No hard margin exists. `rows` are training rows that show it, where some are known."""

    def __init__(self, message: str, rows: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.rows = rows


class SvmLabWarning(UserWarning):
    """A model was trained, but there is something to know about it."""
