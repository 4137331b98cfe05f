package pullback

// #include <errno.h>
// #include <windows.h>
import "C"

import (
	"math"
	"syscall"
)

// hostMemory returns the bytes of memory and page file, beyond which Windows refuses a block.
func hostMemory() uint64 {
	status := C.MEMORYSTATUSEX{dwLength: C.sizeof_MEMORYSTATUSEX}
	if C.GlobalMemoryStatusEx(&status) == 0 {
		return math.MaxUint64
	}
	return uint64(status.ullTotalPageFile)
}

// errnoFromC translates, since on Windows Go numbers its errors otherwise than C.
func errnoFromC(number int) error {
	switch number {
	case C.ENOENT:
		return syscall.ENOENT
	case C.EACCES:
		return syscall.EACCES
	case C.EISDIR:
		return syscall.EISDIR
	case C.ENOSPC:
		return syscall.ENOSPC
	}
	return syscall.EIO
}
