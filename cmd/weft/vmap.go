package main

import (
	"fmt"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

// mapping is what --vmap and the flags that refine it ask of the inputs.
type mapping struct {
	inputs []int
	axis   int // from the end if negative
	chunk  int // or 0 for all examples at once
}

func (m mapping) maps(input int) bool { return slices.Contains(m.inputs, input) }

// axisOf is the mapped axis of an array that has this rank with it. It may be out of range.
func (m mapping) axisOf(rank int) int {
	if m.axis < 0 {
		return rank + m.axis
	}
	return m.axis
}

// mapOver marks the named inputs as mapped. Their lengths must agree, or be 1.
func (in *inputs) mapOver(ports []model.Port, names []string) error {
	var longest string
	var lanes int
	for _, name := range names {
		i, err := model.Find(ports, name)
		if err != nil {
			return err
		}
		a := in.partType(i)
		if a.Rank() == 0 {
			return fmt.Errorf("input %q is a scalar, with no axis to map over", name)
		}
		axis := in.vmap.axisOf(a.Rank())
		if axis < 0 || axis >= a.Rank() {
			return fmt.Errorf("input %q is %v, and has no axis %d", name, a, in.vmap.axis)
		}
		switch length := a.Shape[axis]; {
		case longest == "" || lanes == 1:
			longest, lanes = name, length
		case length != 1 && length != lanes:
			return fmt.Errorf("the mapped axes differ: input %q has %d examples, but %q has %d", name, length, longest, lanes)
		}
		if !in.vmap.maps(i) {
			in.vmap.inputs = append(in.vmap.inputs, i)
		}
	}
	return nil
}

// mapped applies --vmap to fn.
func (m mapping) mapped(fn function) function {
	options := []weft.Option{weft.WithAxis(m.axis)}
	if m.chunk > 0 {
		options = append(options, weft.WithChunk(m.chunk))
	}
	return func(g *weft.Graph, all []weft.Tensor) []weft.Tensor {
		return weft.Vmap(g, ir.Pick(all, m.inputs), func(example []weft.Tensor) []weft.Tensor {
			return fn(g, replaced(all, m.inputs, example))
		}, options...)
	}
}
