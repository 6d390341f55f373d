"""A parser that does whatever its file says, for the tests of isolation."""

import ctypes
import os
import re
import sys

from mvlib.data import limits
from mvlib.data.isolation.messages import Message


def read(data, size=0):
    if data == b"crash":
        ctypes.memset(1, 0, 1)
    if data == b"hang":
        re.match("(a*)*b", "a" * 99)  # like a loop in C, it lets no other thread run
    if data == b"grow":
        hoard = []
        while len(hoard) < 1000:
            hoard.append(b"x" * 2**20)
    if data == b"print":
        os.write(1, b"noise\n")
    limits.check_unpacked_size(size)
    return Message({"pid": os.getpid(), "modules": list(sys.modules)}, [data])
