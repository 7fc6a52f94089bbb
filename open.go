package weft

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/ir/open"
)

// WithOpenAxis has [Jit] compile one program for all lengths of an axis up to a bound, which doubles from 16.
// The work of a call follows its own length. The lengths 0 and 1 have programs of their own.
//
// The axis is that of the tensors at or below paths, which are spelled as in [Leaf]. With no paths it is that of all tensors
// that have it. Axes of one name are expected to be equal in length. Give the option once for each name.
//
// An op that needs a fixed length pins it, and so does Go code that reads it, as with [Tensor.Dim]. The function is
// then traced again, and compiled for that length alone. The first trace ends with a panic, which need not be handled.
// [Program.Pins] names the cause.
func WithOpenAxis(name string, axis int, paths ...string) Option {
	valid := name != "" && axis >= -array.MaxRank && axis < array.MaxRank
	return Option{box: named("WithOpenAxis", valid), opening: &openAxis{name, axis, slices.Clone(paths)}}
}

// Length is the length of an axis as an Int32 scalar. Unlike [Tensor.Dim], it leaves an open axis open.
func (t Tensor) Length(axis int) Tensor {
	return t.openOp("Length", func(b builder, x node) node {
		axis := compose.Axis(axis, x.Rank())
		compose.RequireCount(array.Int32, x.Shape[axis])
		return b.Count(array.Int32, x, []int{axis})
	})
}

// Positions is the Int32 vector 0, 1, … with an element for each along an axis. It is open if the axis is.
func (t Tensor) Positions(axis int) Tensor {
	return t.openOp("Positions", func(b builder, x node) node {
		axis := compose.Axis(axis, x.Rank())
		compose.RequireCount(array.Int32, x.Shape[axis])
		return b.Lengths().Iota(array.Int32, []open.Size{b.Lengths().Dim(x, axis)}, 0)
	})
}

// openAxis is what WithOpenAxis was given.
type openAxis struct {
	name  string
	axis  int
	paths []string
}

// openAxesAmong takes the valid uses of WithOpenAxis out of options.
func openAxesAmong(options []Option) (axes []*openAxis, others []Option) {
	for _, o := range options {
		if o.opening != nil && o.common().Valid {
			axes = append(axes, o.opening)
		} else {
			others = append(others, o)
		}
	}
	return axes, others
}

// isWithin reports whether path is that of a part of a tree, or leads through it.
func isWithin(path, part string) bool {
	return part == "" || path == part || strings.HasPrefix(path, part+".")
}

func tensorNotes[In any](in In) []tree.Note {
	return slices.DeleteFunc(tree.Describe(in), func(n tree.Note) bool { return n.Tensor == nil })
}

// axesOf gives the open axes of each tensor of in.
func axesOf[In any](axes []*openAxis, in In) []open.Axes {
	return ir.Each(tensorNotes(in), func(leaf tree.Note) open.Axes {
		own := open.Axes{Names: make([]string, array.MaxRank), FromEnd: make([]string, array.MaxRank)}
		for _, a := range axes {
			switch {
			case len(a.paths) > 0 && !slices.ContainsFunc(a.paths, func(part string) bool { return isWithin(leaf.Path, part) }):
			case a.axis < 0:
				own.FromEnd[-1-a.axis] = a.name
			default:
				own.Names[a.axis] = a.name
			}
		}
		return own
	})
}

// requireAxes refuses a path below which no tensor has its axis. That is sure to be a slip.
func requireAxes[In any](axes []*openAxis, in In) {
	for _, a := range axes {
		for _, path := range a.paths {
			if !slices.ContainsFunc(tensorNotes(in), func(leaf tree.Note) bool {
				return isWithin(leaf.Path, path) && a.axis < leaf.Tensor.Rank() && a.axis >= -leaf.Tensor.Rank()
			}) {
				invalid("WithOpenAxis names %q, but the argument has no tensor there with an axis %d", path, a.axis)
			}
		}
	}
}

// applyAllOpen is applyAll for an op that follows open lengths, or pins them itself. Its build takes no bound for a length.
func applyAllOpen(name string, operands []*trace.Value, build func(b builder, args []node) []node) []Tensor {
	return tensorsOf(trace.ApplyOpen(name, operands, func(b *ir.Builder, args []node) []node { return build(builder{Builder: b}, args) }))
}

func applyOpen(name string, operands []*trace.Value, build func(b builder, args []node) node) Tensor {
	return applyAllOpen(name, operands, func(b builder, args []node) []node { return []node{build(b, args)} })[0]
}

// openOp is applyOpen for an op whose one operand is t.
func (t Tensor) openOp(name string, build func(b builder, x node) node) Tensor {
	return applyOpen(name, valuesOf(t), func(b builder, args []node) node { return build(b, args[0]) })
}
