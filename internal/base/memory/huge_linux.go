package memory

import (
	"syscall"
	"unsafe"
)

// preferHugePages asks for huge pages under all of data that fills them. They
// save address translations when a kernel strides through a large array.
func preferHugePages(data []byte) {
	const hugePage = 2 << 20
	if skip := int(-uintptr(unsafe.Pointer(&data[0])) % hugePage); len(data)-skip >= hugePage {
		_ = syscall.Madvise(data[skip:][:(len(data)-skip)&^(hugePage-1)], syscall.MADV_HUGEPAGE) // only a hint
	}
}
