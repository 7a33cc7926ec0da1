"""The error that names a cause which the user can mend."""


class InputError(ValueError):
    """Bad data, settings or files. Commands print the message without a traceback."""
