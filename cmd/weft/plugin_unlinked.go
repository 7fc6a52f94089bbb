//go:build !(pjrt || (!nopjrt && !(linux && arm64)))

package main

import (
	"errors"

	"github.com/weft/weft"
)

// A Linux binary that can load libraries needs glibc to start at all. This one is static instead.
func (*pluginFlags) loadPlugin() (weft.Option, error) {
	return weft.Option{}, errors.New("this build of weft cannot load plugins: build it with -tags pjrt")
}
