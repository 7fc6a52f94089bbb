// Package goroutine tells goroutines apart, so that one that would wait for itself can fail instead,
// and so that an op can tell whether its caller is tracing.
package goroutine

import (
	"bytes"
	"runtime"
)

// ID names the caller's goroutine. It takes microseconds.
func ID() string {
	var header [32]byte
	name, _, _ := bytes.Cut(header[:runtime.Stack(header[:], false)], []byte(" ["))
	return string(name)
}
