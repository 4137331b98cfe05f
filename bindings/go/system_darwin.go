package pullback

import "syscall"

// hostMemory returns half of the address space. macOS has no tighter limit, since it grows its swap
// on demand.
func hostMemory() uint64 { return 1 << 46 }

func errnoFromC(number int) error { return syscall.Errno(number) }
