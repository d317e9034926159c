"""Errors and warnings. A message is for the user; code decides by an error's type and its `Remedy`."""

from enum import Enum, auto


class Remedy(Enum):
    """A change that would probably resolve an error or a notice, and that a caller can offer to make."""

    ALLOW_SLACK = auto()
    CHANGE_READ_OPTIONS = auto()
    CHOOSE_DECIMAL_MARK = auto()
    CLASSIFY = auto()
    DETECT_NOVELTY = auto()
    LOWER_NU = auto()
    RAISE_NU = auto()
    REMOVE_WEIGHTS = auto()
    SCALE_FEATURES = auto()
    TRAIN_AGAIN = auto()
    USE_AUTO_SOLVER = auto()
    USE_C = auto()
    USE_HINGE_LOSS = auto()


class SvmLabError(ValueError):
    """Bad input or an impossible request. The message names the cause, and says what to do about it.

    Parameters
    ----------
    message : str
        One or two sentences for the user.
    remedy : optional
        Private: it tells the window which button to offer.

    Examples
    --------
    >>> import svmlab
    >>> try:
    ...     svmlab.SVC().fit([[0], [1]], ["a", "a"])
    ... except svmlab.SvmLabError as error:
    ...     print(error)
    All points are of one class, a. Add points of a second class.
    """

    def __init__(self, message: str, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy


class NotSeparableError(SvmLabError):
    """No hard margin exists. `rows` are training rows that show it, where some are known."""

    def __init__(self, message: str, rows: tuple[int, ...] = ()) -> None:
        super().__init__(message, Remedy.ALLOW_SLACK)
        self.rows = rows


class NotNumericError(SvmLabError, TypeError):
    """A value that is neither a number nor text. It is a TypeError too, as in scikit-learn."""


class InfeasibleNuError(SvmLabError):
    """The classes are too unequal in size for this nu. `largest` is feasible, and is the limit rounded down."""

    def __init__(self, message: str, largest: float = 0.0) -> None:
        super().__init__(message, Remedy.LOWER_NU)
        self.largest = largest


class SvmLabWarning(UserWarning):
    """A model was trained, but the user should know something about it."""
