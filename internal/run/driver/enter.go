//go:build amd64 || arm64

package driver

//go:noescape
func enter(frame *uintptr)
