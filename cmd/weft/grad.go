package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
)

// differentiateBy finds the inputs whose gradients are asked for.
func (in *inputs) differentiateBy(ports []model.Port, names []string) error {
	for _, name := range names {
		i, err := model.Find(ports, name)
		switch {
		case err != nil:
			return err
		case !ports[i].DType.Is(array.Inexact):
			return fmt.Errorf("input %q is %v, which has no gradient", name, ports[i].DType)
		case slices.Contains(in.wrt, i):
			return fmt.Errorf("input %q is named twice", name)
		}
		in.wrt = append(in.wrt, i)
	}
	return nil
}

// requireGradient refuses a model whose results --grad cannot differentiate.
func requireGradient(results []*ir.Value) error {
	switch {
	case len(results) == 0:
		return errors.New("--grad: there is no result to differentiate")
	case !results[0].DType.Is(array.Float):
		return fmt.Errorf("--grad: the first result is %v, but a gradient needs floats", results[0].Type)
	default:
		return nil
	}
}

// differentiated applies --grad to fn: it gives the gradients of the sum of the first result.
func differentiated(fn function, wrt []int) function {
	return func(g *weft.Graph, all []weft.Tensor) []weft.Tensor {
		first, pullback := weft.VJP(g, ir.Pick(all, wrt), func(at []weft.Tensor) weft.Tensor { return fn(g, replaced(all, wrt, at))[0] })
		return pullback(weft.Ones(first.DType(), first.Shape()...))
	}
}
