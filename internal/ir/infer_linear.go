package ir

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
)

func init() {
	define(Dot, "dot_general", 2, 0, inferDot)
	define(Conv, "convolution", 2, 0, inferConv)
	define(FFT, "fft", variadic, 0, inferFFT)
	define(Cholesky, "cholesky", 1, 0, inferCholesky)
	define(TriangularSolve, "triangular_solve", 2, 0, inferTriangularSolve)
	define(Linalg, "linalg", variadic, 0, inferLinalg)
}

// FreeAxes lists the axes of each operand that are neither batched nor contracted.
func (d DotSpec) FreeAxes(leftRank, rightRank int) (left, right []int) {
	return OtherAxes(leftRank, d.LeftBatch, d.LeftContract), OtherAxes(rightRank, d.RightBatch, d.RightContract)
}

// Swapped describes the same product with its operands exchanged, which also exchanges their free axes in the result.
func (d DotSpec) Swapped() DotSpec {
	return DotSpec{LeftBatch: d.RightBatch, RightBatch: d.LeftBatch, LeftContract: d.RightContract, RightContract: d.LeftContract}
}

func inferDot(op *Op) []array.Type {
	x, y := op.Factors()
	d, dtype := op.Attr.(DotSpec), op.termType()
	op.requireAxes("the left batch and contracting axes", x.Rank(), slices.Concat(d.LeftBatch, d.LeftContract)...)
	op.requireAxes("the right batch and contracting axes", y.Rank(), slices.Concat(d.RightBatch, d.RightContract)...)
	batch := Pick(x.Shape, d.LeftBatch)
	op.require(slices.Equal(batch, Pick(y.Shape, d.RightBatch)), "batch dimensions differ")
	op.require(slices.Equal(Pick(x.Shape, d.LeftContract), Pick(y.Shape, d.RightContract)), "contracting dimensions differ")
	left, right := d.FreeAxes(x.Rank(), y.Rank())
	return one(dtype, slices.Concat(batch, Pick(x.Shape, left), Pick(y.Shape, right)))
}

func inferConv(op *Op) []array.Type {
	x, k := op.Factors()
	c, dtype := op.Attr.(ConvSpec), op.termType()
	op.require(x.Rank() >= 2 && x.Rank() == k.Rank(), "the operands must have the same rank, of 2 or more")
	for _, axes := range [][]int{c.Input, c.Kernel, c.Output} {
		op.requirePermutation("the layout", x.Rank(), axes)
	}
	input, kernel := Pick(x.Shape, c.Input), Pick(k.Shape, c.Kernel)
	op.require(min(c.FeatureGroups, c.BatchGroups) == 1, "group counts must be positive, and one of them 1")
	op.require(input[1]%c.FeatureGroups == 0 && input[1]/c.FeatureGroups == kernel[1], "the kernel's input features do not match the input's")
	op.require(input[0]%c.BatchGroups == 0, "the batch does not divide into its groups")
	op.require(kernel[0]%(c.FeatureGroups*c.BatchGroups) == 0, "the output features do not divide into their groups")
	op.require(slices.Equal(c.Size, kernel[2:]), "the window's size is not the kernel's")
	output := append([]int{input[0] / c.BatchGroups, kernel[0]}, op.slide(c.Window, input[2:])...)
	return one(dtype, Pick(output, Inverse(c.Output)))
}

func inferFFT(op *Op) []array.Type {
	op.require(len(op.Args) > 0, "needs an operand")
	x, spec := op.Args[0], op.Attr.(FFTSpec)
	n := len(spec.Lengths)
	op.require(n >= 1 && n <= x.Rank(), "needs at least one length, and at most one for each axis")
	signal := array.Type{DType: x.DType, Shape: slices.Concat(x.Shape[:x.Rank()-n], spec.Lengths)}
	spectrum := array.Type{DType: x.DType.Complex(), Shape: signal.Shape}
	op.require(x.DType.Is(array.Inexact) && x.DType.Size() >= 4, "needs 32-bit or 64-bit parts")
	signal.DType = spectrum.DType
	if spec.Real {
		signal.DType = spectrum.DType.Real()
		last := spec.Lengths[n-1]
		spectrum.Shape = With(signal.Shape, x.Rank()-1, min(last, last/2+1))
	}
	if spec.Inverse {
		signal, spectrum = spectrum, signal
	}
	types := func(t array.Type) []array.Type {
		if spec.Split && t.DType.Is(array.Complex) {
			return Repeat(array.Of(t.DType.Real(), t.Shape...), 2)
		}
		return []array.Type{t}
	}
	op.requireTypes("the operands", op.Args, types(signal))
	return types(spectrum)
}

// matrices checks that x is a stack of matrices, and splits its shape.
func (op *Op) matrices(x *Value) (batch []int, rows, columns int) {
	op.requireClass(x, array.Inexact)
	op.require(x.Rank() >= 2, "needs matrices")
	n := x.Rank() - 2
	return x.Shape[:n:n], x.Shape[n], x.Shape[n+1]
}

func inferCholesky(op *Op) []array.Type {
	_, rows, columns := op.matrices(op.Args[0])
	op.require(rows == columns, "needs square matrices")
	return Types(op.Args)
}

func inferTriangularSolve(op *Op) []array.Type {
	batch, n, columns := op.matrices(op.Args[1])
	if !op.Attr.(SolveSpec).Left {
		n = columns
	}
	op.requireTypes("the coefficients", op.Args[:1], one(op.Args[1].DType, append(batch, n, n)))
	return Types(op.Args[1:])
}

func inferLinalg(op *Op) []array.Type {
	spec := op.Attr.(LinalgSpec)
	op.require(len(op.Args) > 0 && (len(op.Args) == 1 || spec.Routine == HouseholderProduct), "has the wrong number of operands")
	x := op.Args[0]
	batch, m, n := op.matrices(x)
	k := min(m, n)
	stack := func(dtype array.DType, dims ...int) array.Type {
		return array.Type{DType: dtype, Shape: slices.Concat(batch, dims)}
	}
	switch spec.Routine {
	case LU:
		return []array.Type{x.Type, stack(array.Int32, k)}
	case QR:
		return []array.Type{x.Type, stack(x.DType, k)}
	case HouseholderProduct:
		op.require(len(op.Args) == 2 && op.Args[1].Rank() > 0 && m >= n, "needs tall matrices and their scales")
		scales := op.Args[1].Shape
		op.requireTypes("the scales", op.Args[1:], []array.Type{stack(x.DType, min(n, scales[len(scales)-1]))})
		return []array.Type{x.Type}
	case Eigh:
		op.require(m == n, "needs square matrices")
		return []array.Type{x.Type, stack(x.DType.Real(), n)}
	case Eig:
		op.require(m == n, "needs square matrices")
		dtype := x.DType.Complex()
		types := []array.Type{stack(dtype, n)}
		for _, wanted := range []bool{spec.Vectors, spec.Vectors && spec.Full} {
			if wanted {
				types = append(types, stack(dtype, n, n))
			}
		}
		return types
	}
	values := stack(x.DType.Real(), k)
	switch {
	case !spec.Vectors:
		return []array.Type{values}
	case spec.Full:
		return []array.Type{values, stack(x.DType, m, m), stack(x.DType, n, n)}
	default:
		return []array.Type{values, stack(x.DType, m, k), stack(x.DType, k, n)}
	}
}
