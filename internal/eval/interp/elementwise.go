package interp

import (
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
)

type elementwiseArgs [3]*array.Array

// kernel computes an elementwise op. Out may be one of args.
type kernel func(out *array.Array, args elementwiseArgs)

func kernelFor(op *ir.Op) kernel {
	dtype := op.Args[len(op.Args)-1].DType
	switch op.Kind {
	case ir.Convert, ir.Real:
		return func(out *array.Array, args elementwiseArgs) { convertInto(out, args[0]) }
	case ir.Imag:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) { out.SetFloat(i, imag(args[0].Complex(i))) })
	case ir.Complex:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.SetComplex(i, complex(args[0].Float(i), args[1].Float(i)))
		})
	case ir.IsFinite:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.Data[i] = bit(math.Abs(args[0].Float(i)) <= math.MaxFloat64)
		})
	case ir.NextAfter:
		return eachElement(nextAfter)
	case ir.FMA:
		return eachElement(multiplyAdd)
	case ir.ReducePrecision:
		return reducePrecision(op.Attr.(ir.Precision), dtype)
	case ir.Compare:
		return compare(op.Attr.(ir.Comparison), dtype)
	case ir.Select:
		return selectKernel(dtype)
	case ir.Clamp:
		greater, lesser := arithmetic(ir.Max, dtype), arithmetic(ir.Min, dtype)
		return func(out *array.Array, args elementwiseArgs) {
			raised := array.New(out.Type)
			greater(raised, elementwiseArgs{args[1], args[0]})
			lesser(out, elementwiseArgs{raised, args[2]})
		}
	default:
		return arithmetic(op.Kind, dtype)
	}
}

func eachElement(f func(out *array.Array, args elementwiseArgs, i int)) kernel {
	return func(out *array.Array, args elementwiseArgs) {
		for i := range out.Len() {
			f(out, args, i)
		}
	}
}

// arithmetic returns the kernel of an op that is a function of int64, float64 or complex128 values.
func arithmetic(kind ir.Kind, dtype array.DType) kernel {
	unary := kind.Arity() == 1
	switch {
	case dtype.Is(array.Complex) && kind == ir.Abs:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) { out.SetFloat(i, cmplx.Abs(args[0].Complex(i))) })
	case dtype.Is(array.Complex) && unary:
		f := unaryComplex[kind]
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) { out.SetComplex(i, f(args[0].Complex(i))) })
	case dtype.Is(array.Complex):
		f := binaryComplex[kind]
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.SetComplex(i, f(args[0].Complex(i), args[1].Complex(i)))
		})
	case dtype.Is(array.Float) && unary:
		return mapFloats(dtype, unaryFloat[kind])
	case dtype.Is(array.Float):
		return zipFloats(dtype, binaryFloat[kind])
	case unary:
		f := unaryInteger(kind, dtype)
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) { out.SetBits(i, uint64(f(args[0].Int(i)))) })
	default:
		return zipIntegers(dtype, binaryInteger(kind, dtype))
	}
}

// The commonest types get loops over typed slices, which are several times as fast as Array's accessors.

type number interface {
	uint8 | int32 | uint32 | int64 | float32 | float64
}

func mapAs[T number](f func(float64) float64) kernel {
	return func(out *array.Array, args elementwiseArgs) {
		results := array.View[T](out)
		for i, x := range array.View[T](args[0]) {
			results[i] = T(f(float64(x)))
		}
	}
}

func zipAs[T number, Wide int64 | float64](f func(x, y Wide) Wide) kernel {
	return func(out *array.Array, args elementwiseArgs) {
		results, ys := array.View[T](out), array.View[T](args[1])
		for i, x := range array.View[T](args[0]) {
			results[i] = T(f(Wide(x), Wide(ys[i])))
		}
	}
}

func mapFloats(dtype array.DType, f func(float64) float64) kernel {
	switch dtype {
	case array.Float32:
		return mapAs[float32](f)
	case array.Float64:
		return mapAs[float64](f)
	default:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) { out.SetFloat(i, f(args[0].Float(i))) })
	}
}

func zipFloats(dtype array.DType, f func(x, y float64) float64) kernel {
	switch dtype {
	case array.Float32:
		return zipAs[float32](f)
	case array.Float64:
		return zipAs[float64](f)
	default:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.SetFloat(i, f(args[0].Float(i), args[1].Float(i)))
		})
	}
}

func zipIntegers(dtype array.DType, f func(x, y int64) int64) kernel {
	switch dtype {
	case array.Bool, array.Uint8:
		return zipAs[uint8](f)
	case array.Int32:
		return zipAs[int32](f)
	case array.Uint32:
		return zipAs[uint32](f)
	case array.Int64, array.Uint64:
		return zipAs[int64](f)
	default:
		return eachElement(func(out *array.Array, args elementwiseArgs, i int) {
			out.SetBits(i, uint64(f(args[0].Int(i), args[1].Int(i))))
		})
	}
}

func selectKernel(dtype array.DType) kernel {
	switch dtype.Size() {
	case 1:
		return selectAs[uint8]
	case 2:
		return selectAs[uint16]
	case 4:
		return selectAs[uint32]
	case 8:
		return selectAs[uint64]
	default:
		return selectAs[complex128]
	}
}

func selectAs[T array.Element](out *array.Array, args elementwiseArgs) {
	results, choices := array.View[T](out), [2][]T{array.View[T](args[2]), array.View[T](args[1])}
	for i, picked := range args[0].Data {
		results[i] = choices[bit(picked != 0)][i]
	}
}

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}

// convert returns x itself if it has the type already.
func convert(x *array.Array, dtype array.DType) *array.Array {
	if x.DType == dtype {
		return x
	}
	out := array.New(array.Type{DType: dtype, Shape: x.Shape})
	convertInto(out, x)
	return out
}

func convertInto(out, x *array.Array) {
	from, to, n := x.DType, out.DType, out.Len()
	switch {
	case from == to:
		copy(out.Data, x.Data)
	case from == array.Float32 && to == array.Float64:
		results := array.View[float64](out)
		for i, value := range array.View[float32](x) {
			results[i] = float64(value)
		}
	case from.Is(array.Inexact):
		for i := range n {
			out.SetComplex(i, x.Complex(i))
		}
	case to.Is(array.Integer):
		for i := range n {
			out.SetBits(i, uint64(x.Int(i)))
		}
	case from.Size() == 8 && to.Real() != array.Float64:
		for i := range n {
			if value := x.Int(i); from == array.Int64 && value < 0 {
				out.SetFloat(i, -roundToOdd(-uint64(value)))
			} else {
				out.SetFloat(i, roundToOdd(uint64(value)))
			}
		}
	default:
		for i := range n {
			out.SetFloat(i, x.Float(i))
		}
	}
}

// roundToOdd keeps in its last bit whether it dropped any, so that rounding
// the result to a narrower type is the same as rounding x to that type.
func roundToOdd(x uint64) float64 {
	dropped := max(bits.Len64(x)-53, 0)
	kept := x>>dropped | uint64(bit(x>>dropped<<dropped != x))
	return math.Ldexp(float64(kept), dropped)
}
