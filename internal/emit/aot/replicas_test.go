package aot

import (
	"bytes"
	"testing"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/compiler"
	"github.com/weft/weft/internal/ir"
	_ "github.com/weft/weft/internal/testing/verify"
)

func TestLanesExchangeAsReplicasDo(t *testing.T) {
	input := array.New(array.Of(array.Int32, 4, 2, 3))
	for i := range input.Len() {
		input.SetBits(i, uint64(i*i+1))
	}
	run := func(f *ir.Func, backend compiler.Backend) []byte {
		e, err := compiler.Compile(f, compiler.Options{Backend: backend})
		if err != nil {
			t.Fatal(err)
		}
		result := array.New(e.Results[0])
		if err := e.Run(t.Context(), [][]byte{input.Data}, [][]byte{result.Data}); err != nil {
			t.Fatal(err)
		}
		return result.Data
	}
	specs := []ir.CollectiveSpec{
		{Pattern: ir.AllReduce, Monoid: ir.Max, Groups: ir.OneGroup(4)},
		{Pattern: ir.Permute, Groups: ir.OneGroup(4), Pairs: [][2]int{{0, 1}, {1, 3}}},
	}
	for pattern := range ir.Permute {
		specs = append(specs, ir.CollectiveSpec{Groups: [][]int{{2, 0}, {1, 3}}}.As(pattern))
	}
	for _, spec := range specs {
		b := ir.NewBuilder()
		args := []*ir.Value{b.Param(input.Type)}
		body := b.Region([]array.Type{array.Of(array.Int32), array.Of(array.Int32, 2, 3)}, func(p []*ir.Value) []*ir.Value {
			// Replicas with shards of unequal lengths reach it in different branches.
			branch := func(kind ir.Kind) *ir.Region {
				return b.Region(nil, func([]*ir.Value) []*ir.Value {
					return b.Emit(ir.Collective, spec, []*ir.Value{b.Apply(kind, p[1], p[1])})
				})
			}
			return b.Emit(ir.Case, nil, p[:1], branch(ir.Add), branch(ir.Mul))
		})
		f := b.Finish("main", b.Emit(ir.Replicate, ir.ReplicateSpec{Devices: ir.Axes(4)}, args, body)...)
		if got, want := run(asLanes(f), compiler.Default), run(f, compiler.Interpreter); !bytes.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", spec, got, want)
		}
	}
}
