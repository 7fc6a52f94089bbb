package plan

import (
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/isa"
	"github.com/weft/weft/internal/base/tuning"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/fuse"
)

type values = []*ir.Value

var (
	matrix  = array.Of(array.Float32, 128, 128)
	inPlace = []ir.Alias{{Param: 0, Result: 0}}
)

// planOf plans a function of a matrix and an Int32.
func planOf(aliases []ir.Alias, body func(b *ir.Builder, x, i *ir.Value) *ir.Value) *Plan {
	b := ir.NewBuilder()
	return Make(fuse.Place(b.Finish("main", body(b, b.Param(matrix), b.Param(array.Of(array.Int32))))), aliases, tuning.For(isa.AVX2))
}

// count is the number of steps of a kind, within at least that many loops, that write a whole matrix.
func count(p *Plan, kind Kind, loops int) (n int) {
	walk(p.Steps, 0, func(s *Step, depth int) {
		if s.Kind == kind && depth >= loops && s.largest() == matrix.Bytes() {
			n++
		}
	})
	return n
}

func doubleRow(b *ir.Builder, x, i *ir.Value) *ir.Value {
	zero := b.Scalar(array.Int32, 0)
	row := b.Op(ir.DynamicSlice, ir.Shape{1, matrix.Shape[1]}, x, i, zero)
	return b.Op(ir.DynamicUpdateSlice, nil, x, b.Apply(ir.Add, row, row), i, zero)
}

func doubleRowIfPositive(b *ir.Builder, x, i *ir.Value) *ir.Value {
	return b.If(b.Compare(ir.GT, i, b.Scalar(array.Int32, 0)), func() values { return values{doubleRow(b, x, i)} }, func() values { return values{x} })[0]
}

func repeated(body func(b *ir.Builder, x, i *ir.Value) *ir.Value) func(b *ir.Builder, x, i *ir.Value) *ir.Value {
	return func(b *ir.Builder, x, _ *ir.Value) *ir.Value {
		return b.For(10, values{x}, func(i *ir.Value, s values) values { return values{body(b, s[0], i)} })[0]
	}
}

func TestRowUpdatesCopyNothing(t *testing.T) {
	for name, body := range map[string]func(b *ir.Builder, x, i *ir.Value) *ir.Value{
		"alone": doubleRow, "under a branch": doubleRowIfPositive, "in a loop": repeated(doubleRow),
		"under a branch in nested loops": repeated(repeated(doubleRowIfPositive)),
	} {
		if p := planOf(inPlace, body); count(p, Copy, 0)+count(p, Swap, 0) > 0 || p.ArenaBytes >= matrix.Bytes() {
			t.Errorf("%s, in place: %d copies and an arena of %d bytes", name, count(p, Copy, 0), p.ArenaBytes)
		}
		if p := planOf(nil, body); count(p, Copy, 1) > 0 || p.ArenaBytes >= matrix.Bytes() {
			t.Errorf("%s: %d copies in a loop and an arena of %d bytes", name, count(p, Copy, 1), p.ArenaBytes)
		}
	}
}

func plusTranspose(b *ir.Builder, x, _ *ir.Value) *ir.Value {
	return b.Apply(ir.Add, x, b.Transpose(x, 1, 0))
}

func TestLoopSwapsWhatItCannotOverwrite(t *testing.T) {
	if p := planOf(nil, repeated(plusTranspose)); count(p, Swap, 1) != 1 || count(p, Copy, 1) != 0 {
		t.Errorf("the loop has %d swaps and %d copies", count(p, Swap, 1), count(p, Copy, 1))
	}
}

func TestSoftmaxIsOneKernel(t *testing.T) {
	p := planOf(nil, func(b *ir.Builder, x, _ *ir.Value) *ir.Value {
		along := func(monoid ir.Kind, x *ir.Value) *ir.Value {
			return b.Broadcast(b.Reduce(monoid, x, 1), x.Shape, []int{0})
		}
		e := b.Apply(ir.Exp, b.Apply(ir.Sub, x, along(ir.Max, x)))
		return b.Apply(ir.Div, e, along(ir.Add, e))
	})
	if len(p.Steps) != 1 || p.ArenaBytes != 0 {
		t.Errorf("got %d steps and an arena of %d bytes", len(p.Steps), p.ArenaBytes)
	}
}

func TestTreeOfShortSumsIsNotWrittenOutWhole(t *testing.T) {
	p := planOf(nil, func(b *ir.Builder, x, _ *ir.Value) *ir.Value {
		for x.Len() > 1 {
			x = b.Apply(ir.Abs, b.Reduce(ir.Add, b.Reshape(x, x.Len()/2, 2), 1))
		}
		return x
	})
	for _, s := range p.Steps {
		for _, n := range s.Nests {
			if len(n.Live) > 2000 {
				t.Errorf("a nest has %d nodes", len(n.Live))
			}
		}
	}
}

func TestTemporariesShareTheArena(t *testing.T) {
	p := planOf(nil, func(b *ir.Builder, x, i *ir.Value) *ir.Value {
		for range 10 {
			x = plusTranspose(b, x, i)
		}
		return x
	})
	if count(p, Run, 0) != 10 || p.ArenaBytes >= 3*matrix.Bytes() {
		t.Errorf("got %d kernels and an arena of %d bytes", count(p, Run, 0), p.ArenaBytes)
	}
}
