"""The one exception that users are meant to see."""


class MdcoreError(Exception):
    """A problem that the user can mend. The message is one line: the cause, then the remedy."""


class BadFrameError(MdcoreError):
    """A frame that `--skip-bad` would leave out."""

    def __init__(self, fault: str) -> None:
        super().__init__(fault)
        self.fault = fault

    def __str__(self) -> str:
        return f"{self.fault}. Replace the file, or leave it out with --skip-bad."
