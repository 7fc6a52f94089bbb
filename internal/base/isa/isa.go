// Package isa names the instruction sets that code is generated for, and tells which this
// processor has. It does not link the compiler, so that ahead-of-time code may use it.
package isa

import (
	"errors"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"
)

// Level is an architecture with a set of extensions. The zero Level is absent.
type Level uint8

// The levels. Those of one architecture stand from the least to the most demanding.
// A new one goes last, so that the others keep their numbers.
const (
	AVX2 Level = iota + 1
	AVX512
	NEON
	AVX512VNNI
	NEONDot

	count = iota
)

var levels = [count + 1]struct {
	name, arch, needs string
	present           func() bool
	dots              []Dot
}{
	AVX2:       {"avx2", "amd64", "AVX2, FMA or BMI1", hasAVX2, []Dot{Shorts, BytePairs}},
	AVX512:     {"avx512", "amd64", "AVX-512 F, BW, DQ or VL", hasAVX512, []Dot{Shorts, BytePairs}},
	AVX512VNNI: {"avx512vnni", "amd64", "AVX-512 VNNI", hasVNNI, []Dot{Shorts, BytePairs, MixedBytes}},
	NEON:       {"neon", "arm64", "NEON", func() bool { return true }, []Dot{SignedBytes}}, // Go itself needs it
	NEONDot:    {"neondot", "arm64", "the dot-product extension", func() bool { return cpu.ARM64.HasASIMDDP }, []Dot{SignedBytes}},
}

// Every processor that has these also has F16C.
func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 }

func hasAVX512() bool {
	return hasAVX2() && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
}

func hasVNNI() bool { return hasAVX512() && cpu.X86.HasAVX512VNNI }

func (l Level) String() string { return levels[l].name }

// Arch is the level's GOARCH.
func (l Level) Arch() string { return levels[l].arch }

// Check returns the reason why this processor cannot run code of the level, or nil.
func (l Level) Check() error {
	switch {
	case l.Arch() != runtime.GOARCH:
		return errors.New("code for " + l.Arch() + " does not run on " + runtime.GOARCH)
	case !levels[l].present():
		return errors.New("this processor lacks " + levels[l].needs)
	}
	return nil
}

// Of lists the levels of a GOARCH, from the least to the most demanding.
func Of(arch string) (list []Level) {
	for l := Level(1); l <= count; l++ {
		if l.Arch() == arch {
			list = append(list, l)
		}
	}
	return list
}

// All lists the levels of every architecture.
func All() []Level { return append(Of("amd64"), Of("arm64")...) }

// Names lists the names of all levels.
func Names() (names []string) {
	for _, l := range All() {
		names = append(names, l.String())
	}
	return names
}

// Choices is Names as a phrase, such as "a, b or c".
func Choices() string {
	names := Names()
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// Best is the most demanding level that this processor has.
func Best() (best Level, err error) {
	for _, l := range Of(runtime.GOARCH) {
		if err = l.Check(); err != nil {
			break
		}
		best = l
	}
	switch {
	case best != 0:
		return best, nil
	case err == nil:
		return 0, errors.New("weft generates no code for " + runtime.GOARCH)
	}
	return 0, err
}
