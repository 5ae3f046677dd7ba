"""The ways in which asking a repository goes wrong, each with what an operator needs to know."""


class Failure(Exception):
    advice = "It will be tried again. If it lasts, send the request and the reply to the repository's manager."

    def __init__(self, problem: str, advice: str = "") -> None:
        # It quotes the repository, and ends up in terminals and in PostgreSQL, which takes no NUL.
        self.problem = "".join(filter(str.isprintable, problem))
        super().__init__(self.problem)
        self.advice = advice or self.advice
        self.request = ""
        self.reply = ""


class Unavailable(Failure):
    """The repository cannot be asked at all just now, so no other request would fare better."""


class Unreachable(Unavailable):
    """No connection was made; the next try may get one."""


class Refused(Unavailable):
    pass


class Busy(Unavailable):
    advice = "Nothing: the harvest goes on from the same place after the wait."

    def __init__(self, status: int, seconds: float | None) -> None:
        wait = "" if seconds is None else f" and asks us to wait {seconds:,.0f} seconds"
        super().__init__(f"The repository is busy (HTTP {status}){wait}.")
        self.seconds = seconds


class BrokenReply(Failure):
    """This request got no usable reply. Another, or the same one later, may."""

    def __init__(self, problem: str, advice: str = "", *, may_pass: bool = True, status: int = 0) -> None:
        super().__init__(problem, advice)
        self.may_pass = may_pass
        self.status = status


class BrokenCompression(BrokenReply):
    pass


class ProtocolError(Failure):
    """The repository answered with an OAI-PMH error."""

    ADVICE = {
        "cannotDisseminateFormat": "Choose a format that the repository offers.",
        "noSetHierarchy": "The repository has no sets: harvest all of it.",
    }

    def __init__(self, code: str, message: str, response_date: str) -> None:
        problem = f"The repository answered {code}" + (f": {message}" if message else ".")
        super().__init__(problem, self.ADVICE.get(code, ""))
        self.code = code
        self.response_date = response_date


class Interrupted(Exception):
    """We were told to stop."""
