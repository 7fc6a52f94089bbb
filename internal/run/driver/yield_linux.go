package driver

import "syscall"

// yieldProcessor lets another thread have this core, if one is waiting for it.
func yieldProcessor() { _, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) }
