// Package target gives the encoder for each instruction set.
package target

import (
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/machine/amd64"
	"github.com/weft/weft/internal/machine/arm64"
	"github.com/weft/weft/internal/machine/codegen"
)

// New returns a target with empty images, for code of a level.
func New(level isa.Level) codegen.Target {
	switch level {
	case isa.AVX2:
		return codegen.Target{Image: amd64.NewImage(level), CPU: tuning.For(level)}
	case isa.AVX512, isa.AVX512VNNI:
		image := amd64.NewImage(level)
		return codegen.Target{Image: image, Wide: &amd64.Wide{Image: image}, CPU: tuning.For(level)}
	case isa.NEON, isa.NEONDot:
		return codegen.Target{Image: arm64.NewImage(level), CPU: tuning.For(level)}
	default:
		panic("target: no encoder for this level")
	}
}
