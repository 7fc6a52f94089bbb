// Package disasm lists generated code as assembly, with the source of each kernel.
package disasm

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/inspect"
	"github.com/weft/weft/internal/run/abi"
)

// instruction is a decoded one. An offset is none if it has no such operand.
type instruction struct {
	text     string
	size     int
	jumps    bool
	target   int // in the code, of a jump or of an address that is taken
	constant int // in the code, of data that it reads
	slot     int // in the frame, in bytes
}

const none = -1

// listing writes one program.
type listing struct {
	io.Writer
	*inspect.Program
	decode func(code []byte, at int) instruction
	names  map[int]string // of the offsets that are jumped to
}

// Write lists a program's kernels and then its schedule. The constants between them are not decoded.
func Write(w io.Writer, p *inspect.Program) {
	l, code, level := listing{w, p, decodeAMD64, map[int]string{}}, p.Code, p.Level
	if level.Arch() == "arm64" {
		l.decode = decodeARM64
	}
	users := make([][]*inspect.Kernel, len(code.Kernels))
	for _, k := range p.Kernels {
		if k.Kernel >= 0 {
			users[k.Kernel] = append(users[k.Kernel], k)
		}
	}
	for i, k := range code.Kernels {
		l.names[k.Entry] = fmt.Sprintf("kernel%d", i)
	}
	l.names[code.Main] = "schedule"
	fmt.Fprintf(w, "; %d bytes of %v code for %s\n", len(code.Code), level, level.Arch())
	end := 0
	for i, k := range code.Kernels {
		l.skip(end, k.Entry)
		l.heading(users[i])
		end = code.Ends[i]
		l.function(k.Entry, end, k.Args)
	}
	l.skip(end, code.Main)
	l.function(code.Main, len(code.Code), 0)
}

func (l listing) skip(from, to int) {
	fmt.Fprintf(l, "\n; %d bytes of constants, padding and shared routines\n\n", to-from)
}

func (l listing) heading(users []*inspect.Kernel) {
	const most = 4
	first := users[0]
	fmt.Fprintf(l, "; %s -> %s\n; %s\n", strings.Join(first.Ops, " "), first.Result, first.Method)
	for _, k := range users[:min(len(users), most)] {
		fmt.Fprintln(l, strings.TrimSpace(fmt.Sprintf("; #%d %s", k.ID, k.Source())))
	}
	if len(users) > most {
		fmt.Fprintf(l, "; and %d more\n", len(users)-most)
	}
}

func (l listing) function(entry, end, args int) {
	var decoded []instruction
	loops := map[int]bool{}
	for at := entry; at < end; {
		in := l.decode(l.Code.Code[:end], at)
		if in.target > entry && in.target < end {
			l.names[in.target] = fmt.Sprintf(".L%x", in.target)
			loops[in.target] = loops[in.target] || in.jumps && in.target <= at
		}
		decoded, at = append(decoded, in), at+in.size
	}
	at := entry
	for _, in := range decoded {
		if loops[at] {
			fmt.Fprintf(l, "%s: ; loop\n", l.names[at])
		} else if l.names[at] != "" {
			fmt.Fprintf(l, "%s:\n", l.names[at])
		}
		if note := l.note(in, args); note != "" {
			fmt.Fprintf(l, "%8x  %-56s ; %s\n", at, in.text, note)
		} else {
			fmt.Fprintf(l, "%8x  %s\n", at, in.text)
		}
		at += in.size
	}
}

var slotNames = [...]string{
	abi.Resume: "resume", abi.Request: "request", abi.Subject: "subject", abi.Fuel: "fuel", abi.Link: "return address", abi.Paused: "paused",
	abi.Scratch: "scratch", abi.Begin: "first unit", abi.End: "end of units", abi.Arena: "arena", abi.Table: "table",
}

func (l listing) note(in instruction, args int) string {
	switch {
	case in.target != none && l.names[in.target] != "":
		return l.names[in.target]
	case in.jumps:
		return "poll"
	case in.target != none:
		return "table of constants"
	case in.constant != none && in.constant+16 <= len(l.Code.Code):
		return spellConstant(l.Code.Code[in.constant:][:16])
	case in.slot >= 0 && in.slot/8 < len(slotNames):
		return slotNames[in.slot/8]
	case args > 0 && in.slot/8 >= abi.Args+args:
		return "spilled"
	case args > 0 && in.slot/8 >= abi.Args:
		return fmt.Sprintf("array %d", in.slot/8-abi.Args)
	default:
		return ""
	}
}

// spellConstant shows the start of a vector. The code does not say what type it has, so a
// lane that is repeated is also shown as a float if it looks like one.
func spellConstant(data []byte) string {
	plausible := func(x float64) bool { return math.Abs(x) > 1e-30 && math.Abs(x) < 1e30 || math.IsInf(x, 0) }
	word, double := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint64(data)
	switch single := math.Float32frombits(word); {
	case slices.Equal(data[:12], data[4:]) && plausible(float64(single)):
		return fmt.Sprintf("%#x, or float32 %v", word, single)
	case slices.Equal(data[:12], data[4:]):
		return fmt.Sprintf("%#x", word)
	case slices.Equal(data[:8], data[8:]) && plausible(math.Float64frombits(double)):
		return fmt.Sprintf("%#x, or float64 %v", double, math.Float64frombits(double))
	case slices.Equal(data[:8], data[8:]):
		return fmt.Sprintf("%#x", double)
	default:
		return fmt.Sprintf("% x …", data)
	}
}
