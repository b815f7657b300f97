"""The error that users' input raises."""

from pathlib import Path


class InputError(ValueError):
    """A fault that the user can mend. Commands print it without a traceback."""

    def __init__(
        self,
        message: str,
        source: Path | str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        self.message, self.source, self.line, self.column = message, source, line, column
        place = ":".join(str(part) for part in (source, line, column) if part is not None)
        super().__init__(f"{place}: {message}" if place else message)
