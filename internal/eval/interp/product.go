package interp

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

// wide lists the types in which products accumulate.
type wide interface{ int64 | float64 | complex128 }

// widest is the member of wide that holds dtype's values, or their bits.
func widest(dtype array.DType) array.DType {
	switch {
	case dtype.Is(array.Float):
		return array.Float64
	case dtype.Is(array.Complex):
		return array.Complex128
	default:
		return array.Int64
	}
}

// widened transposes x and converts it to the widest type.
func widened(x *array.Array, axes ...[]int) *array.Array {
	return convert(transpose(x, slices.Concat(axes...)), widest(x.DType))
}

// addProduct adds vector times matrix to total. The matrix's rows are stride apart.
func addProduct[T wide](total, vector, matrix []T, stride int) {
	for k, x := range vector {
		for j, y := range matrix[k*stride:][:len(total)] {
			total[j] += x * y
		}
	}
}

func (f frame) dot(t array.Type, spec ir.DotSpec, x, y *array.Array) *array.Array {
	if x.Len() == 0 || y.Len() == 0 {
		return array.New(t)
	}
	left, right := spec.FreeAxes(x.Rank(), y.Rank())
	m, n := array.Count(ir.Pick(x.Shape, left)), array.Count(ir.Pick(y.Shape, right))
	x, y = widened(x, spec.LeftBatch, left, spec.LeftContract), widened(y, spec.RightBatch, spec.RightContract, right)
	out := array.New(array.Type{DType: x.DType, Shape: t.Shape})
	switch out.DType {
	case array.Float64:
		multiplyMatrices[float64](f.machine, out, x, y, m, n)
	case array.Complex128:
		multiplyMatrices[complex128](f.machine, out, x, y, m, n)
	default:
		multiplyMatrices[int64](f.machine, out, x, y, m, n)
	}
	return convert(out, t.DType)
}

// multiplyMatrices computes out [batch, m, n] from x [batch, m, k] and y [batch, k, n].
func multiplyMatrices[T wide](run *machine, out, x, y *array.Array, m, n int) {
	totals, left, right := array.View[T](out), array.View[T](x), array.View[T](y)
	rows := len(totals) / n
	k := len(left) / rows
	for i := range rows {
		addProduct(totals[i*n:][:n], left[i*k:][:k], right[i/m*k*n:], n)
		run.spend(k * n)
	}
}

func (f frame) conv(t array.Type, spec ir.ConvSpec, x, kernel *array.Array) *array.Array {
	if t.Len() == 0 || kernel.Len() == 0 {
		return array.New(t)
	}
	outputAxes := slices.Concat(spec.Output[:1], spec.Output[2:], spec.Output[1:2])
	x = widened(x, spec.Input[:1], spec.Input[2:], spec.Input[1:2])
	kernel = widened(kernel, spec.Kernel[2:], spec.Kernel[1:2], spec.Kernel[:1])
	out := array.New(array.Type{DType: x.DType, Shape: ir.Pick(t.Shape, outputAxes)})
	switch out.DType {
	case array.Float64:
		convolve[float64](f.machine, spec, out, x, kernel)
	case array.Complex128:
		convolve[complex128](f.machine, spec, out, x, kernel)
	default:
		convolve[int64](f.machine, spec, out, x, kernel)
	}
	return transpose(convert(out, t.DType), ir.Inverse(outputAxes))
}

// convolve takes out and x as [batch, space..., feature], and kernel as [space..., input, output].
func convolve[T wide](run *machine, spec ir.ConvSpec, out, x, kernel *array.Array) {
	last, groups := x.Rank()-1, spec.FeatureGroups*spec.BatchGroups
	batch, features, outputs := out.Shape[0], x.Shape[last], out.Shape[last]
	groupInputs, groupOutputs := kernel.Shape[last-1], outputs/groups
	pixels, positions := array.Count(x.Shape[1:last]), array.Count(out.Shape[1:last])
	totals, inputs, weights := array.View[T](out), array.View[T](x), array.View[T](kernel)
	zeros := make([]T, groupInputs)
	s := newSlider(spec.Window, x.Shape[1:last])
	for p, position := range indices(out.Shape[1:last]) {
		for tap, pixel := range s.at(position) {
			for n := range batch {
				for group := range groups {
					input := zeros
					if pixel != padding {
						image := group%spec.BatchGroups*batch + n
						input = inputs[(image*pixels+pixel)*features+group%spec.FeatureGroups*groupInputs:][:groupInputs]
					}
					total := totals[(n*positions+p)*outputs+group*groupOutputs:][:groupOutputs]
					addProduct(total, input, weights[tap*groupInputs*outputs+group*groupOutputs:], outputs)
				}
				run.spend(groupInputs * outputs)
			}
		}
	}
}
