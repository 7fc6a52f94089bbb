//go:build amd64 || arm64

package store

import (
	"io"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// nameless makes a file that is in no folder, and that the system frees with its last mapping. It is nil if there is no disk for one.
func nameless() *os.File {
	folders := []string{"/var/tmp", "/tmp"}
	if chosen := os.Getenv("TMPDIR"); chosen != "" {
		folders = []string{chosen}
	}
	for _, folder := range folders {
		if !isLocalDisk(folder) {
			continue
		}
		// With O_EXCL it can never be given a name.
		if file, err := os.OpenFile(folder, unix.O_TMPFILE|os.O_RDWR|os.O_EXCL, 0o400); err == nil {
			return file
		}
	}
	return nil
}

// isLocalDisk rules out file systems in memory, from which nothing could be given up, and those of a network, which may go away.
func isLocalDisk(folder string) bool {
	const zfs = 0x2fc12fc1
	disks := []int64{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs}
	var stat unix.Statfs_t
	return unix.Statfs(folder, &stat) == nil && slices.Contains(disks, stat.Type)
}

// hasRoom reports whether the file can grow by size and leave plenty of its disk to others.
func hasRoom(file *os.File, size int) bool {
	const spare = 1 << 30
	var stat unix.Statfs_t
	return unix.Fstatfs(int(file.Fd()), &stat) == nil && stat.Bavail*uint64(stat.Bsize) >= uint64(size)+spare
}

// send copies bytes between files within the kernel, and reports whether it could.
func send(to *os.File, at int64, from *os.File, offset int64, size int) bool {
	if _, err := to.Seek(at, io.SeekStart); err != nil {
		return false
	}
	for size > 0 {
		n, err := unix.Sendfile(int(to.Fd()), int(from.Fd()), &offset, size)
		if n <= 0 && err != unix.EINTR { //nolint:errorlint // a system call's error is never wrapped
			return false
		}
		size -= max(n, 0)
	}
	return true
}
