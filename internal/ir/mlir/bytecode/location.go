package bytecode

import (
	"math"

	"github.com/weft/weft/internal/base/fault"
)

// The codes of the builtin attributes that are locations.
const (
	callSiteLocation = 10
	pointLocation    = 11
	fusedLocation    = 12
	namedLocation    = 14
	spanLocation     = 22
)

// maxLocations bounds the search for a place, since locations may form a cycle.
const maxLocations = 32

// place reads an op's location. Bytecode has no lines, so the place is the
// innermost known one in the source that the program was made from, or else the function.
func (f *file) place(s *stream) fault.Pos {
	pending := []uint64{s.varint()}
	for range maxLocations {
		if len(pending) == 0 {
			break
		}
		location := entry(s, f.attrs, pending[len(pending)-1])
		pending = pending[:len(pending)-1]
		if location.isText || location.dialect != "builtin" {
			continue
		}
		fields := location.encoding
		switch code := fields.varint(); code {
		case callSiteLocation:
			callee, caller := fields.varint(), fields.varint()
			pending = append(pending, caller, callee)
		case namedLocation:
			fields.varint()
			pending = append(pending, fields.varint())
		case fusedLocation:
			if fields.varint() > 0 {
				pending = append(pending, fields.varint())
			}
		case pointLocation, spanLocation:
			return f.sourcePlace(&fields, code == spanLocation)
		}
	}
	return fault.Pos{File: f.enclosing}
}

func (f *file) sourcePlace(s *stream, counted bool) fault.Pos {
	source, _ := f.attr(s).(string)
	pos, numbers := fault.Pos{File: f.name + ", from " + source[max(0, len(source)-maxNameLength):]}, uint64(2)
	if counted {
		numbers = s.varint()
	}
	for _, field := range []*int{&pos.Line, &pos.Column}[:min(numbers, 2)] {
		*field = int(min(s.varint(), math.MaxInt32))
	}
	return pos
}
