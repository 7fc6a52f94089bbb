//go:build !linux

package memory

import "math"

// Total is the largest number here, where the size of memory is unknown.
func Total() uint64 { return math.MaxUint64 }
