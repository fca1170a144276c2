"""Opens the lab of the clarith binary that is named, waits for it to show a device, and quits."""

import json
import os
import pty
import signal
import subprocess
import sys
import termios


def main(program: str) -> int:
    signal.alarm(120)
    listing = json.loads(subprocess.check_output([program, "devices", "--format", "json"]))
    # A terminal is sent only what changes, so spaces may never arrive.
    first_word = listing["devices"][0]["name"].split()[0][:12].encode()
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(0, (24, 80))
        os.execv(program, [program])
    screen = b""
    while first_word not in screen:
        screen += os.read(terminal, 4096)
    os.write(terminal, b"q")
    try:
        while os.read(terminal, 4096):
            pass
    except OSError:
        pass  # The other end has closed.
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
