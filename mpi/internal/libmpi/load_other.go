//go:build !((linux || darwin) && !android && !ios && (amd64 || arm64))

package libmpi

import "errors"

const supported = false

func open(string) (uintptr, error) { return 0, errors.ErrUnsupported }

func lookup(uintptr, string) (uintptr, error) { return 0, errors.ErrUnsupported }

func invoke(uintptr, ...uintptr) int32 { return -1 }
