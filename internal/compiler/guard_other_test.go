//go:build !unix

package compiler

import (
	"testing"

	"github.com/weft/weft/internal/base/array"
)

func guarded(_ testing.TB, size int) (data []byte, free func()) { return array.Alloc(size), func() {} }
