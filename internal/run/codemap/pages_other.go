//go:build (!unix && !windows) || ios

package codemap

import (
	"errors"
	"runtime"
)

func mapCode([]byte) (*pages, error) {
	return nil, errors.New("weft cannot map executable memory on " + runtime.GOOS)
}

func unmap([]byte) {}
