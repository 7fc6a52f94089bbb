package memory

import (
	"bytes"
	"math"
	"strconv"
	"sync"
	"syscall"
)

// Total is the bytes of main memory, or of a container's share of it, and swap together.
func Total() uint64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return math.MaxUint64
	}
	unit := uint64(info.Unit)
	return min(uint64(info.Totalram)*unit, containerLimit()) + uint64(info.Totalswap)*unit //nolint:unconvert // they have 32 bits on some platforms
}

// containerLimit is that of the control group at the root of what this process sees, in version 2 or 1.
var containerLimit = sync.OnceValue(func() uint64 {
	return min(numberIn("/sys/fs/cgroup/memory.max"), numberIn("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
})

// numberIn is the largest number if the file holds none.
func numberIn(path string) uint64 {
	file, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return math.MaxUint64
	}
	var text [32]byte
	length, _ := syscall.Read(file, text[:])
	_ = syscall.Close(file)
	number, err := strconv.ParseUint(string(bytes.TrimSpace(text[:max(length, 0)])), 10, 64)
	if err != nil {
		return math.MaxUint64
	}
	return number
}
