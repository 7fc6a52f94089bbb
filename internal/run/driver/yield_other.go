//go:build !linux

package driver

func yieldProcessor() {}
