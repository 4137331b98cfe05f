package pullback

import (
	"math"
	"syscall"
)

// hostMemory returns the bytes of memory and swap, beyond which Linux refuses a block.
func hostMemory() uint64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return math.MaxUint64
	}
	return (info.Totalram + info.Totalswap) * uint64(info.Unit)
}

func errnoFromC(number int) error { return syscall.Errno(number) }
