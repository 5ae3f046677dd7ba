class NoText(Exception):
    """Why a record's text could not be had, for staff. If it `may_pass`, it is soon tried again."""

    def __init__(self, problem: str, *, may_pass: bool = False) -> None:
        super().__init__("".join(filter(str.isprintable, problem[:1000])))
        self.may_pass = may_pass


class Wait(Exception):
    """A host cannot be asked for this many seconds, which is no fault of the document."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Busy(Wait):
    """The host says so itself. That counts against the document, which may be all that it cannot serve."""

    def __init__(self, seconds: float, status: int) -> None:
        super().__init__(seconds)
        self.problem = NoText(f"The server is busy (HTTP {status}).", may_pass=True)
