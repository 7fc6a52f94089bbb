package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/testing/irtest"
)

func TestDenseArraysAreTouchedOnlyWhereLive(t *testing.T) {
	for _, dtype := range []array.DType{array.Float32, array.Int64, array.Int8, array.Float16} {
		for _, dims := range [][]int{{len0}, {len1, 5}, {3, len0}, {len1, len0}, {2, len1, 3, len0, 2}, {len2, len0}, {len1, len2}} {
			p := newOpen([]int{150, 16, 1}, func(p *openProgram) values {
				x := p.input(dtype, dims...)
				p.input(dtype, len0) // unused
				doubled := p.output(p.Add(x, x), dims...)
				return values{p.output(x, dims...), p.output(x, dims...), doubled, doubled}
			})
			p.check(t, fmt.Sprint(dtype, dims), []int{0, 3, 1}, []int{1, 1, 0}, []int{7, 0, 1}, []int{83, 9, 1}, []int{150, 16, 1})
		}
	}
}

func TestReshapeByWayOfADenseArray(t *testing.T) {
	p := newOpen([]int{64, 512}, func(p *openProgram) values {
		x, rows := p.input(array.Float32, len0, len1, 24), p.Mul(p.lengths[0], p.lengths[1])
		dense := p.output(p.Transpose(x, 1, 0, 2), len1, len0, 24)
		merged := p.Op(ir.Repad, ir.Shape{64 * 512, 24}, dense, rows, p.dim(24))
		return values{dense, p.unpad(p.Transpose(merged, 1, 0), p.dim(24), rows)}
	})
	p.check(t, "merged", []int{3, 17}, []int{33, 257})
}

func TestRepadOfAShortVector(t *testing.T) {
	vector := small(1, array.Float32, 12)
	for _, rows := range []int{0, 3, 4, 16} {
		check(t, fmt.Sprint(rows), arrays{vector, int32Of(rows), int32Of(4)}, func(b *ir.Builder, p values) values {
			x := b.Op(ir.Repad, ir.Shape{16, 4}, p...)
			defined := b.Apply(ir.Select, is(b, p[1], ir.LE, 3), p[1], b.Scalar(array.Int32, 0))
			return values{b.Op(ir.Extent, ir.Axis(0), x, defined, b.Scalar(array.Float32, 7))}
		})
	}
}

func TestOnlyDenseArraysMayBeShort(t *testing.T) {
	p := newOpen([]int{16}, func(p *openProgram) values {
		x := p.input(array.Float32, len0)
		return values{p.output(x, len0), p.Reduce(ir.Add, p.fill(x, 0, p.lengths[0], 0), 0)}
	})
	inputs, live := p.inputs([]int{5})
	want := p.expected(t, inputs)
	for _, backend := range []Backend{Default, Interpreter} {
		e, _ := compiled(t, p.f, Options{Backend: backend})
		if err := runShort(t, e, inputs, live, want); err != nil {
			t.Errorf("%v: %v", backend, err)
		}
		if err := runShort(t, e, inputs, []int{0, live[1]}, want); !errors.Is(err, fault.ErrInternal) {
			t.Errorf("%v, without the lengths: got the error %v", backend, err)
		}
		if err := runShort(t, e, inputs, live, arrays{want[0], array.New(array.Of(array.Float32, 0))}); !errors.Is(err, fault.ErrInternal) {
			t.Errorf("%v, without room for the sum: got the error %v", backend, err)
		}
	}
}

func TestDenseArraysBesideAnUpdateInPlace(t *testing.T) {
	p := newOpen([]int{16}, func(p *openProgram) values {
		x := p.input(array.Float32, 2, len0, 40)
		p.dims = append(p.dims, []int{2, 40})
		total := p.Param(array.Of(array.Float32, 2, 40))
		return values{p.Add(total, p.sum(x, 1, p.lengths[0])), p.output(p.Mul(x, p.along(total, x.Shape, 1)), 2, len0, 40)}
	})
	inputs, live := p.inputs([]int{5})
	want := p.expected(t, inputs)
	e, _ := compiled(t, p.f, Options{Aliases: []ir.Alias{{Param: 2}}})
	data, free := guarded(t, want[1].Bytes())
	defer free()
	got := arrays{inputs[2], {Type: want[1].Type, Data: data}}
	err := e.Run(context.Background(), [][]byte{inputs[0].Data, inputs[1].Data[:live[1]], inputs[2].Data}, bytesOf(got))
	if err = cmp.Or(err, irtest.Compare(got, want)); err != nil {
		t.Error(err)
	}
}
