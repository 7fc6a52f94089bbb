package autodiff

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

func one(v *ir.Value) []*ir.Value { return []*ir.Value{v} }

func present(values []*ir.Value) []bool {
	return ir.Each(values, func(v *ir.Value) bool { return v != nil })
}

// only lists the marked elements.
func only[T any](list []T, marked []bool) []T {
	var kept []T
	for i, keep := range marked {
		if keep {
			kept = append(kept, list[i])
		}
	}
	return kept
}

// spread undoes only, with nil in the places that are not marked. It also returns the values left over.
func spread(values []*ir.Value, marked []bool) (placed, rest []*ir.Value) {
	placed = make([]*ir.Value, len(marked))
	for i, keep := range marked {
		if keep {
			placed[i], values = values[0], values[1:]
		}
	}
	return placed, values
}

func prepend[T any](first T, rest []T) []T { return slices.Concat([]T{first}, rest) }

func bytesOf(values []*ir.Value) (total float64) {
	for _, v := range values {
		total += float64(v.Bytes())
	}
	return total
}

func isComplex(v *ir.Value) bool { return v.DType.Is(array.Complex) }

func (d deriver) like(x *ir.Value, c float64) *ir.Value { return d.Full(x.Type, c) }

func (d deriver) orZeros(v, like *ir.Value) *ir.Value {
	if v == nil {
		return d.like(like, 0)
	}
	return v
}

// filled gives values with zeros in place of nil.
func (d deriver) filled(values, like []*ir.Value) []*ir.Value {
	all := make([]*ir.Value, len(values))
	for i, v := range values {
		all[i] = d.orZeros(v, like[i])
	}
	return all
}

// add and sub are for derivatives, of which nil stands for zero.
func (d deriver) add(x, y *ir.Value) *ir.Value {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	default:
		return d.Apply(ir.Add, x, y)
	}
}

func (d deriver) sub(x, y *ir.Value) *ir.Value {
	switch {
	case y == nil:
		return x
	case x == nil:
		return d.Neg(y)
	default:
		return d.Apply(ir.Sub, x, y)
	}
}

// nonzero is x with ones for its zeros.
func (d deriver) nonzero(x *ir.Value) *ir.Value { return d.Where(d.Eq(x, 0), d.like(x, 1), x) }

func (d deriver) realPart(x *ir.Value) *ir.Value { return d.Convert(x, x.DType.Real()) }

// imaginary is i times the real x.
func (d deriver) imaginary(x *ir.Value) *ir.Value { return d.Apply(ir.Complex, d.like(x, 0), x) }

func (d deriver) sum(x *ir.Value, axes ...int) *ir.Value {
	if len(axes) == 0 {
		return x
	}
	return d.Reduce(ir.Add, x, axes...)
}

// padAxis puts zeros before and after x along one axis.
func (d deriver) padAxis(x *ir.Value, axis, low, high int) *ir.Value {
	return d.Expr(x).Pad(axis, low, high, 0).Value
}

func (d deriver) index(i int) *ir.Value { return d.Scalar(array.Int32, float64(i)) }

// indexType is an integer type that holds the numbers up to n.
func indexType(n int) array.DType {
	if _, most := array.Int32.Limits(); uint64(n) > most {
		return array.Int64
	}
	return array.Int32
}

// numbered gives each element of an array of this shape its row-major position.
func (d deriver) numbered(shape []int) *ir.Value {
	n := array.Count(shape)
	return d.Reshape(d.Iota(array.Of(indexType(n), n), 0), shape...)
}

// stack emits room for n values like v.
func (d deriver) stack(n int, v *ir.Value) *ir.Value {
	return d.Full(array.Of(v.DType, prepend(n, v.Shape)...), 0)
}

func (d deriver) stacks(n int, values []*ir.Value) []*ir.Value {
	return ir.Each(values, func(v *ir.Value) *ir.Value { return d.stack(n, v) })
}

// rows reads row i of each stack.
func (d deriver) rows(stacks []*ir.Value, i *ir.Value) []*ir.Value {
	return ir.Each(stacks, func(stack *ir.Value) *ir.Value { return d.RowAt(stack, i) })
}

// withRows writes row i of each stack.
func (d deriver) withRows(stacks []*ir.Value, i *ir.Value, rows []*ir.Value) []*ir.Value {
	written := make([]*ir.Value, len(stacks))
	for k, stack := range stacks {
		written[k] = d.SetRowAt(stack, i, rows[k])
	}
	return written
}
