package bytecode

import (
	"maps"
	"strings"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// The bits that say which parts an op has.
const (
	hasAttrs = 1 << iota
	hasResults
	hasOperands
	hasSuccessors
	hasRegions
	hasUseListOrders
	hasProperties
)

// block reads parameters and ops, whose values take the numbers from *next on.
func (f *file) block(s *stream, next *int) *syntax.Region {
	r := &syntax.Region{}
	numOps, hasParams := s.flagged()
	if hasParams {
		r.Params = syntax.NewValues(list(s, f.paramType))
		f.define(s, r.Params, next)
		if f.version >= withUseListOrders && s.byte() != 0 {
			skipUseListOrders(s, len(r.Params))
		}
	}
	for range s.bounded(numOps) {
		op := f.op(s)
		f.define(s, op.Results, next)
		r.Ops = append(r.Ops, op)
	}
	return r
}

func (f *file) paramType(s *stream) *syntax.Type {
	index, located := s.varint(), true
	if f.version >= withOptionalLocations {
		index, located = index>>1, index&1 != 0
	}
	if located {
		s.varint()
	}
	return f.typeAt(s, index)
}

func (f *file) define(s *stream, values []*syntax.Value, next *int) {
	if len(values) > len(f.values)-*next {
		s.fail("a region has more values than it declares")
	}
	*next += copy(f.values[*next:], values)
}

func skipUseListOrders(s *stream, numValues int) {
	orders := 1
	if numValues > 1 {
		orders = s.count()
	}
	for range orders {
		if numValues > 1 {
			s.varint()
		}
		length, _ := s.flagged()
		for range s.bounded(length) {
			s.varint()
		}
	}
}

func (f *file) op(s *stream) *syntax.Op {
	encoded, parts := entry(s, f.opNames, s.varint()), s.byte()
	if strings.HasPrefix(encoded, "stablehlo.") || strings.HasPrefix(encoded, "func.") {
		fault.Raise(fault.ErrUnsupported, "the bytecode holds %s and so is no portable artifact; save the program as one, or as text", encoded)
	}
	name, properties := fromVHLO(encoded)
	op := &syntax.Op{Name: name, Pos: f.place(s), Attrs: syntax.Dict{}}
	if parts&hasAttrs != 0 {
		attrs, ok := f.attr(s).(syntax.Dict)
		if !ok || len(attrs) > maxAttrs {
			s.fail("the attributes of %s are malformed", name)
		}
		maps.Copy(op.Attrs, attrs)
	}
	if parts&hasProperties != 0 {
		values := entry(s, f.properties, s.varint())
		for property := range strings.FieldsSeq(properties) {
			op.Attrs[property] = f.attr(&values)
		}
	}
	if parts&hasResults != 0 {
		op.Results = syntax.NewValues(list(s, f.typ))
	}
	if parts&hasOperands != 0 {
		op.Operands = list(s, f.operand)
	}
	if parts&hasSuccessors != 0 {
		s.fail("%s branches to another block", name)
	}
	if parts&hasUseListOrders != 0 {
		skipUseListOrders(s, len(op.Results))
	}
	if symbol, ok := op.Attrs["sym_name"].(string); ok && name == "func.func" {
		f.enclosing = f.name + ", in @" + symbol[:min(len(symbol), maxNameLength)]
	}
	if parts&hasRegions != 0 {
		op.Regions = f.regions(s)
	}
	return op
}

// maxAttrs bounds the work of copying a dictionary that many ops share.
const maxAttrs = 256

func (f *file) operand(s *stream) *syntax.Value {
	v := entry(s, f.values, s.varint())
	if v == nil {
		s.fail("a value is used before it is defined")
	}
	return v
}

func (f *file) regions(s *stream) []*syntax.Region {
	f.enter()
	defer f.leave()
	count, isolated := s.flagged()
	if isolated {
		outer := f.values
		defer func() { f.values = outer }()
		f.values = nil
		if f.version >= withRegionSections {
			_, body := s.section()
			s = &body
		}
	}
	regions := make([]*syntax.Region, s.bounded(count))
	for i := range regions {
		regions[i] = f.region(s)
	}
	return regions
}

func (f *file) region(s *stream) *syntax.Region {
	switch s.varint() {
	case 0:
		return &syntax.Region{}
	case 1:
	default:
		fault.Raise(fault.ErrUnsupported, "a region with several blocks is not StableHLO")
	}
	first, declared := len(f.values), s.count()
	f.values = append(f.values, make([]*syntax.Value, declared)...)
	next := first
	r := f.block(s, &next)
	if next-first != declared {
		s.fail("a region has fewer values than it declares")
	}
	f.values = f.values[:first]
	return r
}
