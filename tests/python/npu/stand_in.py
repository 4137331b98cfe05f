"""The controls of the stand-in for CANN, from tests/cann/control.h."""

import ctypes
from ctypes import c_char_p, c_int32, c_int64, c_size_t, c_void_p

LIVE_ALLOCATIONS, QUEUED_WORK, SYNCHRONISATIONS = 1, 5, 7

_library = ctypes.CDLL("libcann_stand_in.so")


def _control(name, result, *arguments):
    return ctypes.CFUNCTYPE(result, *arguments)((f"cann_{name}", _library))


count = _control("count", c_int64, c_int32)
fail_next_kernel = _control("fail_next_kernel", None)
allocate = _control("allocate", c_void_p, c_int32, c_size_t)
read = _control("read", None, c_void_p, c_void_p, c_size_t)
create_stream = _control("create_stream", c_void_p, c_int32)
drain_stream = _control("drain_stream", None, c_void_p)
write_later = _control("write_later", None, c_void_p, c_void_p, c_char_p, c_size_t)
