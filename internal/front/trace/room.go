package trace

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/open"
)

// This file has what an OpenFunc needs to keep a growing value in a variable. See open.Tracker.Within.

// Within gives the first elements of a traced value a true shape.
func (g *Graph) Within(room *Value, shape []open.Size) *Value {
	return g.wrap([]*ir.Value{open.Of(g.builder).Within(room.node, shape)})[0]
}

// InRoom gives a static value of a shape that starts with the elements of a traced one.
func (g *Graph) InRoom(x *Value, shape []int) *Value {
	return g.wrap([]*ir.Value{open.Of(g.builder).InRoom(x.node, shape)})[0]
}

// Zeros has a true shape.
func (g *Graph) Zeros(dtype array.DType, shape []open.Size) *Value {
	return g.wrap([]*ir.Value{open.Of(g.builder).Splat(g.builder.Scalar(dtype, 0), shape)})[0]
}

// Pin starts the trace again with constants for sizes, unless they are such.
func (g *Graph) Pin(reason string, sizes ...open.Size) { open.Of(g.builder).Pin(reason, sizes...) }
