package interp

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
)

// Watch is Run, but fails at the first op that makes a NaN or meets an index out of range.
//
// Sound programs do both, and then select another value. So the elements concerned are only
// suspects while they pass through elementwise ops, views and calls. Any other use convicts them.
func Watch(ctx context.Context, f *ir.Func, inputs []*array.Array) (results []*array.Array, err error) {
	defer fault.Catch(&err)
	defer runtime.KeepAlive(f) // and with it the bytes of stored weights
	checkInputs(f.Name, f.Body.Params, inputs)
	m := &machine{ctx: ctx, watch: new(watch)}
	m.poll()
	outputs := m.call(f, borrow(inputs))
	convict(outputs)
	return export(outputs), nil
}

// watch is what a machine keeps for Watch.
type watch struct {
	events int
	place  *place
}

// place is a lane, a trip or a replica, within others.
type place struct {
	outer  *place
	what   string
	number int
}

func (p *place) String() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf(", %s %d%v", p.what, p.number, p.outer)
}

func (w *watch) here() *place {
	if w == nil {
		return nil
	}
	return w.place
}

func (w *watch) enter(outer *place, what string, number int) {
	if w != nil {
		w.place = &place{outer, what, number}
	}
}

func (w *watch) returnTo(p *place) {
	if w != nil {
		w.place = p
	}
}

// forReplica returns the watch of another machine.
func (w *watch) forReplica(id int) *watch {
	if w == nil {
		return nil
	}
	return &watch{place: &place{w.place, "on replica", id}}
}

// event is one run of an op that went wrong for some elements.
type event struct {
	order    int
	op       *ir.Op
	place    *place
	describe func(element int) string
}

// suspect says, unless it is zero, from which element of which event an element comes.
type suspect struct {
	*event
	element int
}

func (s suspect) earlier(other suspect) suspect {
	if s.event == nil || other.event != nil && other.order < s.order {
		return other
	}
	return s
}

// suspects has an entry for each element of an array. It is nil if there are none.
type suspects struct{ of []suspect }

func (s *suspects) at(i int) suspect {
	if s == nil {
		return suspect{}
	}
	return s.of[i]
}

func gatherSuspects(n int, at func(i int) suspect) (all *suspects) {
	for i := range n {
		if s := at(i); s.event != nil {
			if all == nil {
				all = &suspects{make([]suspect, n)}
			}
			all.of[i] = s
		}
	}
	return all
}

// convict raises the earliest event that values come from, if there is one.
func convict(values []slot) {
	var first suspect
	for _, v := range values {
		if v.suspects != nil {
			for _, s := range v.suspects.of {
				first = first.earlier(s)
			}
		}
	}
	if first.event != nil {
		message := first.describe(first.element) + first.place.String()
		panic(&fault.Error{Kind: fault.ErrAssertion, Pos: first.op.Pos, Op: first.op.Kind.String(), Message: message})
	}
}

func (w *watch) newEvent(op *ir.Op, describe func(element int) string) *event {
	w.events++
	return &event{w.events, op, w.place, describe}
}

func (f frame) watchedStep(s *step) {
	args := f.fetch(s.operands, passesOn(s.Kind))
	var results []slot
	switch s.Kind {
	case ir.Call:
		results = f.eval(s.Op, args)
	case ir.Reshape, ir.Barrier:
		results = f.eval(s.Op, args)
		results[0].suspects = args[0].suspects
	case ir.Broadcast, ir.Transpose, ir.Reverse, ir.Slice:
		results = f.eval(s.Op, args)
		results[0].suspects = f.moved(s.Op, args[0])
	default:
		if s.kernel != nil {
			results = own(array.New(s.Results[0].Type))
			var operands elementwiseArgs
			copy(operands[:], arraysOf(args))
			s.kernel(results[0].Array, operands)
			results[0].suspects = f.watch.elementwise(s.Op, args, results[0].Array)
		} else {
			results = f.watchedUse(s.Op, args)
		}
	}
	f.bind(s.Results, results)
}

// moved follows the suspects of x through a view.
func (f frame) moved(view *ir.Op, x slot) *suspects {
	if x.suspects == nil {
		return nil
	}
	places := iotaOf(ir.IotaSpec{Type: array.Of(array.Int64, x.Len())})
	places.Shape = x.Shape
	places = f.computeOne(view, []*array.Array{places})
	return gatherSuspects(places.Len(), func(i int) suspect { return x.suspects.at(int(places.Int(i))) })
}

func (w *watch) elementwise(op *ir.Op, args []slot, out *array.Array) *suspects {
	testsForNaN := op.Kind == ir.IsFinite || op.Kind == ir.Compare && op.Args[0] == op.Args[1]
	if testsForNaN || !holdsNaN(out) && !slices.ContainsFunc(args, func(x slot) bool { return x.suspects != nil }) {
		return nil
	}
	var made *event
	return gatherSuspects(out.Len(), func(i int) suspect {
		if s := inherited(op.Kind, args, out, i); s.event != nil || !isNaN(out, i) || slices.ContainsFunc(args, func(x slot) bool { return isNaN(x.Array, i) }) {
			return s
		}
		if made == nil {
			operands := ir.Each(arraysOf(args), (*array.Array).Clone)
			made = w.newEvent(op, func(i int) string {
				return "makes a NaN from " + spellElements(operands, i) + position(op.Results[0].Shape, i)
			})
		}
		return suspect{made, i}
	})
}

// inherited is the suspect on which element i of an elementwise result depends.
func inherited(kind ir.Kind, args []slot, out *array.Array, i int) (first suspect) {
	for n, x := range args {
		switch {
		// To put a NaN in place of a suspect, as JAX does for an index out of range, is no remedy.
		case kind == ir.Select && n > 0 && (n == 1) != (args[0].Data[i] != 0) && !isNaN(out, i):
		case out.DType == array.Bool && (kind == ir.And || kind == ir.Or) && (kind == ir.Or) == (x.Data[i] != 0) && x.suspects.at(i).event == nil:
			return suspect{} // this operand decides alone
		default:
			first = first.earlier(x.suspects.at(i))
		}
	}
	return first
}

// watchedUse runs an op that suspects cannot pass through.
func (f frame) watchedUse(op *ir.Op, args []slot) []slot {
	convict(args)
	strays := f.watch.strayIndices(op, arraysOf(args))
	mayMakeNaN := computesFloats(op) && !slices.ContainsFunc(arraysOf(args), holdsNaN)
	results := f.eval(op, args)
	for n, x := range results {
		if strays != nil {
			results[n].suspects = strays
		} else if mayMakeNaN && holdsNaN(x.Array) {
			made := f.watch.newEvent(op, func(i int) string {
				return "makes a NaN from operands that have none" + position(op.Results[n].Shape, i)
			})
			results[n].suspects = gatherSuspects(x.Len(), func(i int) (s suspect) {
				if isNaN(x.Array, i) {
					s = suspect{made, i}
				}
				return s
			})
		}
	}
	return results
}

// computesFloats reports whether an op that is not elementwise does arithmetic that no step of its regions shows.
func computesFloats(op *ir.Op) bool {
	switch op.Kind {
	case ir.Reduce, ir.ReduceWindow, ir.SelectAndScatter, ir.Cumulative, ir.Dot, ir.Conv, ir.FFT,
		ir.Cholesky, ir.TriangularSolve, ir.Linalg:
		return true
	case ir.Scatter:
		return !op.Regions[0].Overwrites()
	default:
		return false
	}
}

func isNaN(x *array.Array, i int) bool {
	if !x.DType.Is(array.Inexact) {
		return false
	}
	z := x.Complex(i)
	return z != z //nolint:gocritic,staticcheck // cmplx.IsNaN would miss a NaN beside an infinity
}

func holdsNaN(x *array.Array) bool {
	if x.DType.Is(array.Inexact) {
		for i := range x.Len() {
			if isNaN(x, i) {
				return true
			}
		}
	}
	return false
}
