"""How our processes end."""

import ctypes
import signal

INTERRUPTED_STATUS = 128 + signal.SIGTERM
_PR_SET_PDEATHSIG = 1


def die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
