package isa

import "slices"

// Dot is a form of instruction that adds products of narrow integers, from vectors a and b, to the lanes of a vector c.
type Dot uint8

// The forms. All but BytePairs are exact for any operands, and their sums wrap around.
const (
	// MixedBytes adds to each 32-bit lane the four products of a's unsigned bytes and b's signed bytes.
	MixedBytes Dot = iota + 1
	// SignedBytes is MixedBytes with a's bytes signed too.
	SignedBytes
	// Shorts adds to each 32-bit lane the two products of signed 16-bit halves.
	Shorts
	// BytePairs adds to each 16-bit half the two products of a's unsigned bytes and b's signed bytes.
	// Its user must know that no sum overflows 16 bits.
	BytePairs
)

func (d Dot) String() string {
	return [...]string{"none", "mixedbytes", "signedbytes", "shorts", "bytepairs"}[d]
}

// HasDot reports whether code of the level may use the form.
func (l Level) HasDot(d Dot) bool { return slices.Contains(levels[l].dots, d) }

// WithoutDots is the least level that gives the same code as l for a program that has no Dot.
func (l Level) WithoutDots() Level {
	switch l {
	case AVX512VNNI:
		return AVX512
	case NEONDot:
		return NEON
	default:
		return l
	}
}
