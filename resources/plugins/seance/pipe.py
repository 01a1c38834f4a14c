"""Writes events to a pipe without ever waiting. hooks/frame.go describes the frames."""

from __future__ import annotations

import ctypes
import errno
import json
import os
import select
from collections import deque
from typing import Any

BACKLOG_LIMIT = 16 << 20
ROOM = select.PIPE_BUF - 64

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str).encode

# Unlike os.write, this keeps the interpreter's lock. With another thread busy, winning the
# lock back would cost the hook 5 ms.
write = ctypes.PyDLL(None, use_errno=True).write
write.argtypes = (ctypes.c_int, ctypes.c_char_p, ctypes.c_size_t)
write.restype = ctypes.c_ssize_t


class Pipe:
    """Frames that are not yet written, and the non-blocking descriptor that they are for."""

    def __init__(self) -> None:
        self.fd: int | None = None
        self.backlog: deque[bytes] = deque()
        self.size = 0
        self.sequence = 0

    def add(self, event: dict[str, Any]) -> None:
        data = encode(event).encode(errors="replace")
        if len(data) <= ROOM:
            self.queue(b"\n%b\n" % data)
            return
        self.sequence += 1
        starts = range(0, len(data), ROOM)
        for index, at in enumerate(starts):
            head = (os.getpid(), self.sequence, index, len(starts))
            self.queue(b"\n#%d-%d %d %d %b\n" % (*head, data[at : at + ROOM]))

    def queue(self, frame: bytes) -> None:
        self.backlog.append(frame)
        self.size += len(frame)

    def flush(self) -> None:
        """Writes what the pipe has room for, and closes it if its reader is gone."""
        while self.backlog and self.fd is not None:
            frame = self.backlog[0]
            if write(self.fd, frame, len(frame)) < 0:
                if ctypes.get_errno() not in (errno.EAGAIN, errno.EINTR):
                    self.close()
                return
            self.backlog.popleft()
            self.size -= len(frame)

    def discard(self) -> None:
        self.backlog.clear()
        self.size = 0

    def close(self) -> None:
        fd, self.fd = self.fd, None
        if fd is not None:
            os.close(fd)
