# SPDX-License-Identifier: MIT
"""The built library, called as a program in another language would."""

import ctypes
import errno
import functools
import itertools
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p

from rig.harness import BUILD

PATH = BUILD / "libamdgpu-perf.so.1"
Attr = c_uint64 * 8     # type and size, config, ..., config1


class Refused(Exception):
    """Reads as "ENOENT the message"."""


@functools.cache
def function(name):
    found = getattr(ctypes.CDLL(str(PATH)), f"amdgpu_perf_{name}")
    if name in ("error", "chip_name", "event_name"):
        found.restype = c_char_p
    elif name == "event_next":
        found.restype = c_void_p
    return found


def call(name, *arguments):
    result = function(name)(*arguments)
    if result < 0:
        raise Refused(f"{errno.errorcode[-result]} "
                      f"{function('error')().decode()}")
    return result


def chips():
    names = map(function("chip_name"), itertools.count())
    return [name.decode() for name in itertools.takewhile(bool, names)]


class Gpu:
    """A chip's name assumes one; a number opens one."""

    def __init__(self, which):
        self.handle = c_void_p()
        if isinstance(which, str):
            call("gpu_assume", 0, which.encode(), byref(self.handle))
        else:
            call("gpu_open", which, byref(self.handle))

    def names(self):
        event = None
        while event := function("event_next")(self.handle, c_void_p(event)):
            yield function("event_name")(c_void_p(event)).decode()

    def offers(self, block):
        return call("block_counters", self.handle, block) > 0

    def encode(self, name):
        """Returns config and config1."""
        attr = Attr()
        call("encode", self.handle, name.encode(), attr)
        return attr[1], attr[7]

    def decode(self, config, config1=0, size=256):
        name = ctypes.create_string_buffer(size)
        call("decode", self.handle, Attr(0, config, 0, 0, 0, 0, 0, config1),
             name, c_size_t(size))
        return name.value.decode()

    def check_group(self, *names):
        call("check_group", self.handle,
             (c_char_p * len(names))(*map(str.encode, names)),
             c_size_t(len(names)))
