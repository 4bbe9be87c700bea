"""Talks to `tilebench serve`, in which the user's code runs. bench/exec/serve.h has the format."""
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import weakref
from typing import IO, Any, Optional


class Error(RuntimeError):
    """The call could not be made: the project does not build, or tilebench lacks something."""


class Fault(RuntimeError):
    """The operator is faulty. The text has every fault; the attributes describe the first."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        found = re.search(r"^(?:(.*?):(\d+): |.*?)error\[([\w-]+)\]", text, re.MULTILINE)
        self.name: str = found[3] if found else ""
        self.file: Optional[str] = found[1] if found else None
        self.line: Optional[int] = int(found[2]) if found and found[2] else None


EXCEPTIONS = {"fault": Fault, "refused": ValueError, "usage": TypeError, "unable": Error}


def _end(process: "subprocess.Popen[bytes]", channel: socket.socket, replies: IO[bytes],
         owner: int) -> None:
    replies.close()
    channel.close()
    if os.getpid() == owner:
        process.kill()
        process.wait()


class Server:
    """After a fault, the next call gets a new process, since the kernel may have spoilt this."""

    def __init__(self, options: list[str]) -> None:
        command = os.environ.get("TILEBENCH") or "tilebench"
        found = shutil.which(command)
        if not found:
            raise Error(f"cannot find the command '{command}': build and install tilebench, "
                        "then put it on the PATH, or its path in TILEBENCH")
        self._command = [os.path.abspath(found), "serve", *options]
        self._folder = os.getcwd()
        self._lock = threading.Lock()
        self._start()

    def _start(self) -> None:
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(self._command, stdin=theirs.fileno(), cwd=self._folder)
        self._owner = os.getpid()
        self._replies = self._channel.makefile("rb")
        self._stop = weakref.finalize(self, _end, self._process, self._channel, self._replies,
                                      self._owner)
        messages = ""
        while (line := self._replies.readline()) != b"ready\n":
            if not line:
                self._stop()
                raise Error(messages.strip())
            messages += line.decode(errors="replace")
        print(messages, end="", file=sys.stderr)

    def _receive(self) -> list[tuple[Any, bytearray]]:
        line = self._replies.readline()
        if not line:
            status = self._process.wait()
            raise Fault("error[crash]: the operator's code ends its process, with "
                        + (f"signal {-status}" if status < 0 else f"status {status}"))
        reply = json.loads(line)
        if "error" in reply:
            raise EXCEPTIONS[reply["error"]](reply["message"])
        outputs = [(each, bytearray(each["bytes"] if each else 0)) for each in reply["outputs"]]
        for _, data in outputs:
            if self._replies.readinto(data) != len(data):
                raise Error("tilebench ended in the middle of its answer")
        return outputs

    def call(self, header: object, data: list[memoryview]) -> list[tuple[Any, bytearray]]:
        with self._lock:
            try:
                if not self._stop.alive or self._owner != os.getpid():
                    self._start()
                self._channel.sendall(json.dumps(header, ensure_ascii=False).encode() + b"\n")
                for part in data:
                    self._channel.sendall(part)
                return self._receive()
            except (TypeError, ValueError):
                raise
            except BaseException:
                self._stop()
                raise
