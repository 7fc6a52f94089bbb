package compiler

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/kernel/plan"
	"github.com/weft/weft/internal/testing/irtest"
)

// largestInLoops is the most bytes that a step within a loop copies, or points that it visits.
func largestInLoops(steps []*plan.Step, inLoop bool) (most int) {
	for _, s := range steps {
		for _, block := range s.Blocks {
			most = max(most, largestInLoops(block, inLoop || s.Kind == plan.Loop))
		}
		if inLoop && s.Kind == plan.Copy {
			most = max(most, s.Writes[0].Bytes)
		}
		for _, nest := range s.Nests {
			points := 1
			for _, v := range nest.Vars {
				points *= v.Max + 1
			}
			if inLoop {
				most = max(most, points)
			}
		}
	}
	return most
}

func TestItem3UpdatesInLoopsAreInPlace(t *testing.T) {
	needNative(t)
	const lanes, rows, width = 3, 50, 100
	type update func(b *ir.Builder, x, k *ir.Value) *ir.Value
	setRow := func(b *ir.Builder, x, k *ir.Value) *ir.Value {
		row := b.Splat(b.Convert(k, x.DType), ir.With(x.Shape, 0, 1))
		return b.Op(ir.DynamicUpdateSlice, nil, append([]*ir.Value{x, row, k}, ir.Repeat(b.Scalar(array.Int32, 0), x.Rank()-1)...)...)
	}
	addRows := func(b *ir.Builder, x, k *ir.Value) *ir.Value {
		spec := ir.ScatterSpec{Indexing: ir.Indexing{WindowAxes: []int{1}, CollapsedAxes: []int{0}, IndexedAxes: []int{0}, VectorAxis: 1}}
		indices := b.Apply(ir.Add, b.Iota(array.Of(array.Int32, 2), 0), b.Splat(k, []int{2}))
		return b.Emit(ir.Scatter, spec, []*ir.Value{x, indices, b.Full(array.Of(x.DType, 2, x.Shape[1]), 1)}, b.Combiner(ir.Add, x.DType))[0]
	}
	reshaped := func(u update) update {
		return func(b *ir.Builder, x, k *ir.Value) *ir.Value {
			return b.Reshape(u(b, b.Reshape(x, 2*rows, width/2), k), x.Shape...)
		}
	}
	sometimes := func(u update) update {
		return func(b *ir.Builder, x, k *ir.Value) *ir.Value {
			first := b.Reshape(b.Slice(x, []int{0, 0}, []int{1, 1}))
			return b.Apply(ir.Select, b.Splat(b.Compare(ir.LT, first, b.Convert(k, x.DType)), x.Shape), u(b, x, k), x)
		}
	}
	both := func(b *ir.Builder, x, k *ir.Value) *ir.Value { return addRows(b, setRow(b, x, k), k) }
	for name, u := range map[string]update{
		"plain": setRow, "where": sometimes(setRow), "where, two writes": sometimes(both),
		"reshaped": reshaped(setRow), "reshaped scatter": reshaped(addRows), "where, reshaped": sometimes(reshaped(setRow)),
	} {
		b := ir.NewBuilder()
		trips, x := b.Param(array.Of(array.Int32)), b.Param(array.Of(array.Float32, rows, width))
		alone := b.Finish("main", b.While([]*ir.Value{b.Scalar(array.Int32, 0), x},
			func(p []*ir.Value) *ir.Value { return b.Compare(ir.LT, p[0], trips) },
			func(p []*ir.Value) []*ir.Value {
				return []*ir.Value{b.Apply(ir.Add, p[0], b.Scalar(array.Int32, 1)), u(b, p[1], p[0])}
			})[1])
		for f, counts := range map[*ir.Func]*array.Array{
			alone: array.Scalar(array.Int32, 7),
			irtest.Mapped(alone, []bool{false, true}, lanes): array.Scalar(array.Int32, 7),
			irtest.Mapped(alone, []bool{true, true}, lanes):  array.From([]int32{5, 0, 60}, lanes),
		} {
			t.Run(fmt.Sprint(name, ir.Types(f.Body.Params)), func(t *testing.T) {
				data := array.New(f.Body.Params[1].Type)
				for i := range data.Len() {
					data.SetFloat(i, float64((i+2)%7))
				}
				if err := agree(t, f, []*array.Array{counts, data}, Options{}); err != nil {
					t.Error(err)
				}
				if most := largestInLoops(planOf(f).Steps, false); most >= rows*width {
					t.Errorf("a trip has a step of size %d", most)
				}
			})
		}
	}
}
