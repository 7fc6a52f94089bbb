// Package bridge converts between the root package's public types and the internal ones that they hold.
// It is for weft's other public packages and its command. It has no state: see package opaque for how it sees inside.
package bridge

import (
	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/dispatch"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/front/opaque"
	"github.com/weft/weft/internal/front/trace"
	"github.com/weft/weft/internal/front/tree"
	"github.com/weft/weft/internal/front/variable"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
)

// Tensor returns the tensor that borrows a.
func Tensor(a *array.Array) weft.Tensor { return tree.Wrap[weft.Tensor](trace.Concrete(a)) }

// Array returns the elements of a concrete tensor, which must not be modified.
func Array(t weft.Tensor) (_ *array.Array, err error) {
	defer fault.Catch(&err)
	return tree.Unwrap(t).Array(), nil
}

// Cell returns the storage of a variable, or nil if that is nil.
func Cell(v *weft.Var) *variable.Cell {
	if v == nil {
		return nil
	}
	return tree.Flatten(v).Vars[0].Cell
}

// Devices lists all of a platform's devices.
func Devices(platform ir.Platform) weft.Devices {
	d := weft.CPUs(platform.Len())
	*opaque.Open(&d) = platform
	return d
}

// Replicas places a replica on each of d.
func Replicas(d weft.Devices) ir.ReplicateSpec {
	return ir.ReplicateSpec{Platform: *opaque.Open(&d), Devices: d.IDs()}
}

// Option returns the public option that does what o says.
func Option(o dispatch.Option) (public weft.Option) {
	*opaque.Open(&public) = o
	return public
}

// Configuring returns an option for functions and models.
func Configuring(name string, configure func(*dispatch.Config)) weft.Option {
	return Option(dispatch.Option{Name: name, Valid: true, Configure: configure})
}

// OptionOf undoes Option.
func OptionOf(o weft.Option) dispatch.Option { return *opaque.Open(&o) }

// Config applies options to the defaults.
func Config(options ...weft.Option) (dispatch.Config, error) {
	return dispatch.Configure(ir.Each(options, OptionOf))
}

// Results takes the names that weft.WithResults gives out of a loader's options.
func Results(options []weft.Option) (results model.Results, others []weft.Option) {
	for _, o := range options {
		if names, ok := OptionOf(o).Loading.(model.Results); ok && OptionOf(o).Valid {
			results = append(results, names...)
		} else {
			others = append(others, o)
		}
	}
	return results, others
}

// Formula applies a function of one tensor as one operation of that name. Like weft's own, it panics on a misuse.
// f must follow open lengths, or pin them.
func Formula(name string, x weft.Tensor, class array.Class, f func(compose.Builder, *ir.Value) *ir.Value) weft.Tensor {
	return FormulaOf(name, func(b compose.Builder, args []*ir.Value) *ir.Value {
		compose.Require(args[0].DType, class)
		return f(b, args[0])
	}, x)
}

// FormulaOf is Formula for any number of tensors, of any dtypes.
func FormulaOf(name string, f func(compose.Builder, []*ir.Value) *ir.Value, xs ...weft.Tensor) weft.Tensor {
	results := trace.ApplyOpen(name, ir.Each(xs, tree.Unwrap), func(b *ir.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{f(compose.On(b), args)}
	})
	return tree.Wrap[weft.Tensor](results[0])
}

// SameLength reports whether axis i of x is as long as axis j of y. Unlike a comparison of their Dims, it leaves open lengths open.
func SameLength(x weft.Tensor, i int, y weft.Tensor, j int) bool {
	return trace.SameLength(tree.Unwrap(x), compose.Axis(i, x.Rank()), tree.Unwrap(y), compose.Axis(j, y.Rank()))
}

// BroadcastLike is x.BroadcastTo(like.Shape()...), but leaves open lengths open.
func BroadcastLike(x, like weft.Tensor) weft.Tensor {
	return FormulaOf("BroadcastTo", func(b compose.Builder, args []*ir.Value) *ir.Value { return b.BroadcastLike(args[0], args[1]) }, x, like)
}

// Graph returns what g holds, or nil if that is nil.
func Graph(g *weft.Graph) *trace.Graph {
	if g == nil {
		return nil
	}
	return *opaque.Open(g)
}

// SumOfReplicas adds up x over all the replicas whose code g is tracing.
func SumOfReplicas(g *weft.Graph, x weft.Tensor) weft.Tensor {
	return tree.Wrap[weft.Tensor](Graph(g).SumOfReplicas(tree.Unwrap(x)))
}

// AssignAgreed is v.Assign, for a value that the caller knows to be the same in all replicas that share v.
func AssignAgreed(g *weft.Graph, v *weft.Var, x weft.Tensor) {
	defer trace.Blame("Assign")
	Graph(g).WriteAgreed(Cell(v), tree.Unwrap(x))
}
