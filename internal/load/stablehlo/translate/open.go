package translate

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/mlir/syntax"
	"github.com/weft/weft/internal/ir/open"
)

// This file joins the translator to an open.Tracker, which follows a module's shape arithmetic as polynomials.
// An op pins the lengths of its operands, unless it is in openRules.

// BuildOpen is Build for inputs whose Dims are in the symbols of a table. The function has no derivative. It raises faults.
func (m *Module) BuildOpen(inputs []model.Input, table *open.Table) *model.Whole {
	m.requireInputs(model.TypesOf(inputs))
	t := m.newTranslator(m.entry, map[*syntax.Op]*ir.Func{})
	params := t.Params(ir.Each(inputs, model.Input.ParamType))
	t.lengths = open.Track(t.Builder, table, front{t})
	t.lengths.TakeSymbols()
	args := t.boundArgs(m.entry, m.bound)
	for i, x := range params {
		args = append(args, inputs[i].Take(t.lengths, x))
	}
	if m.grid.size() > 0 {
		t.lengths.PinShapes("its collectives need fixed lengths", args...)
	}
	results := t.entryBody(args)
	w := &model.Whole{TakesSymbols: t.lengths.Given() != nil, Shapes: ir.Each(results, t.lengths.Dims), TakesRooms: true}
	results = t.lengths.Rooms(results)
	t.lengths.Suspend()
	for i, y := range results {
		if y.DType.Is(array.Inexact) {
			results[i] = t.RefuseGradient(y, "open_lengths", "the model was translated for open lengths")
		}
	}
	w.Func = t.Finish(nameOf(m.entry), results...)
	return w
}

// front implements open.Front. No length depends on data, though the start of a slice may.
type front struct{ *translator }

func (f front) Cause(reason string) open.Cause {
	name := f.current.Name
	if name == customCall {
		name = syntax.Get[string](f.current, "call_target_name")
	}
	return open.Cause{Pos: f.current.Pos, Op: name, Reason: reason}
}

func (f front) Elements(x *ir.Value, _ bool) *array.Array { return f.fold(x) }

// Check is never needed with fixed lengths, which its fault brings about. So is Demand.
func (f front) Check(*ir.Value, string, ...any) {
	f.Demand(nil, false, "it compares lengths as it runs")
}

func (f front) Demand(_ []open.Size, _ bool, reason string) {
	panic(f.current.Fault(fault.ErrUnsupported, "%s", reason))
}

// tracking reports whether any length may be open.
func (t *translator) tracking() bool { return t.Interceptor != nil }

// emitOpen translates an op where lengths may be open.
func (s *site) emitOpen(name string, r rule) (results []*ir.Value) {
	s.lengths.Step()
	emit, follows := openRules[name]
	switch {
	case !follows:
		s.lengths.PinShapes(needsFixed, s.args...)
		if len(s.op.Regions) > 0 { // They may be run elsewhere, where the lengths are not.
			s.pinBehind(s.args...)
		}
		results = r.emit(s)
	case emit == nil:
		results = r.emit(s)
	default:
		results = emit(s)
	}
	for _, y := range results {
		for _, length := range s.lengths.Dims(y) {
			if short, _ := s.lengths.Less(length, open.Const(2)); short {
				s.lengths.Pin("it leaves a length of 0 or 1", length) // Those decide what is empty and what broadcasts.
			}
		}
	}
	return results
}

const needsFixed = "it needs fixed lengths"

// pinBehind pins the lengths from which values are computed.
func (t *translator) pinBehind(values ...*ir.Value) {
	var sizes []open.Size
	seen := map[*ir.Value]bool{}
	for stack := slices.Clone(values); len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch spelled := t.lengths.Spelled(v); {
		case seen[v] || t.fold(v) != nil:
		case spelled != nil:
			sizes = append(sizes, spelled...)
		default:
			stack = append(stack, t.sources(v)...)
		}
		seen[v] = true
	}
	t.lengths.Pin(needsFixed, sizes...)
}

// pinDeclared pins each open axis that is declared with a number.
func (t *translator) pinDeclared(tensors []*ir.Value, declared []array.Type) {
	for i, x := range tensors[:min(len(tensors), len(declared))] {
		if !t.lengths.IsOpen(x) || x.Rank() != declared[i].Rank() {
			continue
		}
		for axis, dim := range declared[i].Shape {
			if dim != array.Open {
				t.lengths.PinAxes("its type has a fixed length", x, axis)
			}
		}
	}
}

// sizes is known for integers that may come from open lengths.
func (s *site) sizes(v *ir.Value) []open.Size {
	if spelled := s.lengths.Spelled(v); spelled != nil && v.DType.Is(array.Integer) {
		return slices.Clone(spelled)
	}
	return open.Consts(s.known(v)...)
}

// trueShape is sizes for the dimensions of a result.
func (s *site) trueShape(v *ir.Value) []open.Size {
	shape := s.sizes(v)
	for _, length := range shape {
		s.lengths.AtMost(open.Size{}, length, "a dimension must be at least %v, not %v")
		if !length.IsBounded() {
			s.lengths.Pin("its result would be too long", length)
		}
	}
	return shape
}

// require gives up on open lengths. The module is then translated with fixed ones, and the usual rule says if anything is wrong.
func (s *site) require(ok bool) {
	if !ok {
		s.op.Fail("its operands do not suit open lengths")
	}
}
