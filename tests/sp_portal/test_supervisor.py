import os
import pty
import subprocess
import sys
import termios

import pytest

from tests.installation import eventually

pytestmark = pytest.mark.slow

PROGRAM = """
import pathlib, sys, time
from sp_portal.supervisor import supervise
def part():
    print("A log entry", flush=True)
    pathlib.Path(sys.argv[1]).touch()
    time.sleep(100)
supervise({"part": part})
"""


def test_parts_may_write_to_the_terminal_and_ctrl_c_there_stops_them(tmp_path):
    keyboard, terminal = pty.openpty()
    modes = termios.tcgetattr(terminal)
    modes[3] |= termios.TOSTOP
    termios.tcsetattr(terminal, termios.TCSANOW, modes)
    command = ["setsid", "--ctty", sys.executable, "-c", PROGRAM, tmp_path / "written"]
    supervisor = subprocess.Popen(command, stdin=terminal, stdout=terminal)
    try:
        eventually((tmp_path / "written").exists, seconds=30)
        os.write(keyboard, b"\x03")
        assert supervisor.wait(10) == 0
    finally:
        supervisor.kill()
        os.close(keyboard)
        os.close(terminal)
