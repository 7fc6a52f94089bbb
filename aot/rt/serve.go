package rt

import (
	"context"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/weft/weft/internal/run/manifest"
)

// Seed decides the random numbers that later runs draw.
func (x *Instance) Seed(seed uint64) { x.random.Seed(seed, 0) }

// serve does what the program would otherwise ask of the compiler's host functions.
func (x *Instance) serve(_ context.Context, subject int, arrays []unsafe.Pointer) error {
	s := &x.program.codes[x.index].Services[subject]
	results := arrays[len(s.Operands):]
	switch s.Kind {
	case manifest.Fail:
		return x.program.fail(ErrAssertion, message(s, arrays))
	case manifest.Step:
		return x.step(s, arrays)
	case manifest.Draw:
		for i, n := range s.Results {
			for rest := bytesAt(results[i], n); len(rest) > 0; {
				bits := x.random.Uint64()
				rest = rest[copy(rest, bytesAt(unsafe.Pointer(&bits), 8)):]
			}
		}
	case manifest.Save:
		old, positions := x.entry(s)
		copy(old, bytesAt(arrays[0], len(old)))
		copy(positions, unsafe.Slice((*int32)(arrays[1]), len(positions)))
		x.saved = append(x.saved, s)
		for i, n := range s.Results {
			copy(bytesAt(results[i], n), bytesAt(arrays[2+i], n))
		}
	}
	return nil
}

// entry is the part of the log that a Save has.
func (x *Instance) entry(s *manifest.Service) (old []byte, positions []int32) {
	return x.log[s.Log+s.Operands[1]:][:s.Operands[0]], View[int32](x.log[s.Log:][:s.Operands[1]])
}

// undo takes back what a run that failed has written in place.
func (x *Instance) undo() {
	for _, s := range slices.Backward(x.saved) {
		old, positions := x.entry(s)
		for i, position := range positions {
			size := len(old) / len(positions)
			copy(x.vars[s.Var][int(position)*size:], old[i*size:][:size])
		}
	}
	x.saved = x.saved[:0]
}

func message(s *manifest.Service, operands []unsafe.Pointer) string {
	var text []byte
	for _, p := range s.Message {
		text = append(text, p.Text...)
		if p.Format == 0 {
			continue
		}
		if p.IsList {
			text = append(text, '[')
		}
		count := s.Operands[p.Operand] / p.ElementSize
		for i := range min(count, manifest.MostShown) {
			if i > 0 {
				text = append(text, ' ')
			}
			var bits uint64 // every target is little-endian
			copy(bytesAt(unsafe.Pointer(&bits), 8), bytesAt(unsafe.Add(operands[p.Operand], i*p.ElementSize), p.ElementSize))
			text = appendElement(text, bits, p.Format, 8*p.ElementSize)
		}
		if count > manifest.MostShown {
			text = append(text, " ..."...)
		}
		if p.IsList {
			text = append(text, ']')
		}
	}
	return string(text)
}

func appendElement(text []byte, bits uint64, format manifest.Format, width int) []byte {
	switch {
	case format == manifest.Bool:
		return strconv.AppendBool(text, bits != 0)
	case format == manifest.Signed:
		return strconv.AppendInt(text, int64(bits<<(64-width))>>(64-width), 10)
	case format == manifest.Unsigned:
		return strconv.AppendUint(text, bits, 10)
	case width == 64:
		return strconv.AppendFloat(text, math.Float64frombits(bits), 'g', -1, 64)
	case format == manifest.BFloat:
		bits <<= 16
	case width == 16 && bits&0x7c00 == 0x7c00: // infinite or NaN
		bits = bits>>15<<31 | 0xff<<23 | bits&0x3ff
	case width == 16:
		scaled := math.Float32frombits(uint32(bits>>15<<31 | bits&0x7fff<<13))
		bits = uint64(math.Float32bits(scaled * 0x1p112))
	}
	return strconv.AppendFloat(text, float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
}
