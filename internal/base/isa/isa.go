// Package isa names the instruction sets that code is generated for, and tells which this
// processor has. It does not link the compiler, so that ahead-of-time code may use it.
package isa

import (
	"errors"
	"runtime"

	"golang.org/x/sys/cpu"
)

// Level is an architecture with a set of extensions. The zero Level is absent.
type Level uint8

// The levels. Those of one architecture stand from the least to the most demanding.
const (
	AVX2 Level = iota + 1
	AVX512
	NEON

	count = iota
)

var levels = [count + 1]struct {
	name, arch, needs string
	present           func() bool
}{
	AVX2: {"avx2", "amd64", "AVX2, FMA or BMI1", hasAVX2},
	AVX512: {"avx512", "amd64", "AVX-512 F, BW, DQ or VL", func() bool {
		return hasAVX2() && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
	}},
	NEON: {"neon", "arm64", "NEON", func() bool { return true }}, // Go itself needs it
}

// Every processor that has these also has F16C.
func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1 }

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
