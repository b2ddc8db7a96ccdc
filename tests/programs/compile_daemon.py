"""usage: compile_daemon.py ADDRESS SOURCE...   Has a daemon compile each source, and starts it if need be.

ADDRESS is `tcp`, a socket's file, or `@` and an abstract name. A SOURCE of `stop` ends the daemon, and
`wait:FILE` makes FILE.reached and waits for FILE.
"""

import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

ADDRESS = sys.argv[1]
FAMILY = socket.AF_INET if ADDRESS == "tcp" else socket.AF_UNIX
READY = Path("ready")


def address(port):
    return ("127.0.0.1", port) if ADDRESS == "tcp" else ADDRESS.replace("@", "\0")


def attend(client):
    for line in client.makefile():
        source = line.strip()
        if source == "stop":
            os._exit(0)
        if source.endswith(".txt"):
            Path(source + ".copy").write_text(Path(source).read_text())
        else:
            subprocess.run(["cc", "-c", source], check=True)
        client.send(b"!")


def serve():
    server = socket.socket(FAMILY)
    server.bind(address(0))
    server.listen()
    server.settimeout(120)
    Path("starting").write_text(str(server.getsockname()[1] if ADDRESS == "tcp" else 0))
    Path("starting").rename(READY)
    while True:
        threading.Thread(target=attend, args=server.accept()[:1], daemon=True).start()


def wait_for(path):
    while not path.exists():
        time.sleep(0.02)


def ask(sources):
    if not READY.exists():
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.Popen([sys.executable, __file__, ADDRESS], start_new_session=True, **quiet)
        wait_for(READY)
    client = socket.socket(FAMILY)
    client.connect(address(int(READY.read_text())))
    for source in sources:
        if source.startswith("wait:"):
            Path(source[5:] + ".reached").touch()
            wait_for(Path(source[5:]))
        else:
            client.send(source.encode() + b"\n")
            assert client.recv(1) or source == "stop"


if sys.argv[2:]:
    ask(sys.argv[2:])
else:
    serve()
