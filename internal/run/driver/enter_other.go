//go:build !amd64 && !arm64

package driver

func enter(*uintptr) { panic("driver: there is no code for this architecture") }
