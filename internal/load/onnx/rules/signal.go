package rules

import (
	"math"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("DFT", 3, dft)
	define("STFT", 4, stft)
	define("HannWindow", 1, cosineWindow(0.5, -0.5))
	define("HammingWindow", 1, cosineWindow(25.0/46, -21.0/46))
	define("BlackmanWindow", 1, cosineWindow(0.42, -0.5, 0.08))
	define("MelWeightMatrix", 5, melWeightMatrix)
}

// fromParts drops the last axis of x, which holds a real part and perhaps an imaginary one.
func fromParts(c *dataflow.Context, x *ir.Value) *ir.Value {
	last := x.Rank() - 1
	require(last > 0 && (x.Shape[last] == 1 || x.Shape[last] == 2), "the last axis must hold 1 or 2 parts of a number")
	x = wide(c, x)
	if x.Shape[last] == 1 {
		return c.Item(x, last, 0)
	}
	return c.Apply(ir.Complex, c.Item(x, last, 0), c.Item(x, last, 1))
}

func toParts(c *dataflow.Context, x *ir.Value) *ir.Value {
	if x.DType.Is(array.Float) {
		return c.ExpandDims(x, -1)
	}
	return c.Join(-1, []*ir.Value{c.Apply(ir.Real, x), c.Apply(ir.Imag, x)}, true)
}

// fourier transforms the last axis, for a signal of a length.
func fourier(c *dataflow.Context, x *ir.Value, length int, inverse, onesided bool) *ir.Value {
	require(length > 0, "the length must be positive, not %d", length)
	require(!onesided || inverse || x.DType.Is(array.Float), "a one-sided transform needs a real signal")
	given := length
	if inverse && onesided {
		given = length/2 + 1
	}
	return c.FFT(padTo(c, x, x.Rank()-1, given, 0), ir.FFTSpec{Lengths: []int{length}, Inverse: inverse, Real: onesided})
}

func dft(n *node) dataflow.Lowering {
	inverse, onesided, axis := n.flag("inverse", false), n.flag("onesided", false), -2
	if n.Opset < 20 {
		axis = n.int("axis", 1)
	}
	return func(c *dataflow.Context) {
		axis, x := compose.Axis(optionalInt(c, 2, axis), c.In(0).Rank()), fromParts(c, c.In(0))
		require(axis < x.Rank(), "the axis must not be the last")
		length, last := x.Shape[axis], x.Rank()-1
		if inverse && onesided {
			length = 2 * (length - 1)
		}
		y := fourier(c, c.MoveAxis(x, axis, last), optionalInt(c, 1, length), inverse, onesided)
		returnAs(c, c.In(0), toParts(c, c.MoveAxis(y, last, axis)))
	}
}

func stft(n *node) dataflow.Lowering {
	onesided := n.flag("onesided", true)
	return func(c *dataflow.Context) {
		signal, step, window, length := c.In(0), c.Int(c.In(1)), wide(c, c.Optional(2)), 0
		if signal.Rank() == 2 {
			signal = c.ExpandDims(signal, 2)
		}
		if window != nil {
			length = window.Len()
		}
		length = optionalInt(c, 3, length)
		require(signal.Rank() == 3 && step > 0 && length > 0 && length <= signal.Shape[1], "frames of %d, every %d, do not fit the signal", length, step)
		starts := c.Scale(counting(c, array.Int32, (signal.Shape[1]-length)/step+1), float64(step))
		frames := c.Op(ir.Gather, ir.GatherSpec{
			Indexing: ir.Indexing{WindowAxes: []int{0, 2, 3}, IndexedAxes: []int{1}, VectorAxis: 1}, Sizes: ir.With(signal.Shape, 1, length),
		}, wide(c, signal), starts)
		frames = onto(c, ir.Mul, frames, along(c, window, frames, 2))
		returnAs(c, signal, toParts(c, fourier(c, fromParts(c, frames), length, false, onesided)))
	}
}

func cosineWindow(coefficients ...float64) rule {
	return func(n *node) dataflow.Lowering {
		dtype, periodic := n.dtype("output_datatype", array.Float32), n.flag("periodic", true)
		return func(c *dataflow.Context) {
			size := c.Int(c.In(0))
			period := size
			if !periodic {
				period--
			}
			angle := c.Scale(counting(c, array.Float64, size), 2*math.Pi/float64(period))
			y := c.Full(angle.Type, 0)
			for k, coefficient := range coefficients {
				y = c.Apply(ir.Add, y, c.Scale(c.Apply(ir.Cos, c.Scale(angle, float64(k))), coefficient))
			}
			c.Return(c.Convert(y, dtype))
		}
	}
}

func melWeightMatrix(n *node) dataflow.Lowering {
	dtype := n.dtype("output_datatype", array.Float32)
	return func(c *dataflow.Context) {
		bands, length, rate := c.Int(c.In(0)), c.Int(c.In(1)), c.Float(c.In(2))
		mel := func(input int) float64 { return math.Log1p(c.Float(c.In(input)) / 700) }
		low, high := mel(3), mel(4)
		require(bands >= 0 && length >= 0 && rate > 0 && low >= 0 && high >= low, "the sizes and frequencies are out of range")
		// Each band is a triangle over three neighbours among these bins.
		hertz := c.Scale(c.Apply(ir.Expm1, affine(c, counting(c, array.Float64, bands+2), (high-low)/float64(bands+2), low)), 700)
		corners := c.Apply(ir.Floor, c.Div(c.Scale(hertz, float64(length+1)), rate))
		all := c.Together(c.ExpandDims(counting(c, array.Float64, length/2+1), 1),
			c.SliceAxis(corners, 0, 0, bands), c.SliceAxis(corners, 0, 1, bands+1), c.SliceAxis(corners, 0, 2, bands+2))
		bin, peak := all[0], all[2]
		foot := c.Apply(ir.Select, c.Compare(ir.LT, bin, peak), all[1], all[3])
		slope := c.Apply(ir.Div, c.Apply(ir.Sub, bin, foot), c.Apply(ir.Sub, peak, foot))
		y := c.Where(c.Compare(ir.NE, peak, foot), c.Max(slope, 0), 0)
		c.Return(c.Convert(c.Where(c.Compare(ir.NE, bin, peak), y, 1), dtype))
	}
}
