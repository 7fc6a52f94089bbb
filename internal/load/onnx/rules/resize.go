package rules

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/front/model"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/dataflow"
)

func init() {
	define("Resize", 4, resize)
	define("Upsample", 2, resize)
}

// tabled checks the length of an axis for which a table is made while lowering.
func tabled(length float64) int {
	const most = 1 << 24
	if length > most {
		fault.Raise(fault.ErrLimit, "an axis of the result may have %d elements, not %v", most, length)
	}
	return int(length)
}

const cropping = "tf_crop_and_resize"

type resizer struct {
	mode, coordinates, rounding string
	antialias, excludeOutside   bool
	cubic, outside              float64
}

// scaling is how one axis changes.
type scaling struct {
	from, to     int
	scale, exact float64 // exact is the new length before it is rounded
	start, end   float64 // of the crop
}

func resize(n *node) dataflow.Lowering {
	r := resizer{mode: n.choice("mode", "nearest", "linear", "bilinear", "cubic"), coordinates: "asymmetric"}
	require(r.mode != "cubic" || n.Opset >= 11, "there is no mode cubic before opset 11")
	var fixed []float64
	var axes []int
	scalesInput, policy := 1, "stretch"
	switch {
	case n.Op == "Upsample" && n.Opset < 9:
		fixed = n.floats("scales")
	case n.Op == "Resize" && n.Opset >= 11:
		r.coordinates = n.choice("coordinate_transformation_mode",
			"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_half_pixel_for_nn", cropping)
		r.rounding = n.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
		r.antialias, r.excludeOutside = n.flag("antialias", false), n.flag("exclude_outside", false)
		r.cubic, r.outside = n.float("cubic_coeff_a", -0.75), n.float("extrapolation_value", 0)
		scalesInput, axes, policy = 2, n.ints("axes"), n.choice("keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller")
		require(!r.antialias || r.mode != "nearest", "antialias does not apply to the mode nearest")
	}
	return func(c *dataflow.Context) {
		x, scales, axes := c.In(0), fixed, compose.Axes(axes, c.In(0).Rank())
		if given := c.Optional(scalesInput); given != nil {
			scales = c.Floats(given)
		}
		if len(axes) == 0 {
			axes = ir.Axes(x.Rank())
		}
		if y := r.applyOpen(c, axes, scales, policy); y != nil {
			c.Return(y)
			return
		}
		all := scalingsOf(ir.Pick(x.Shape, axes), scales, optionalInts(c, 3), policy)
		if r.coordinates == cropping {
			roi := c.Floats(shaped(c.In(1), "roi", 2*len(axes)))
			for i := range all {
				all[i].start, all[i].end = roi[i], roi[len(axes)+i]
			}
		}
		c.Return(r.apply(c, x, axes, all))
	}
}

func scalingsOf(dims []int, scales []float64, sizes []int, policy string) []scaling {
	require(len(scales)+len(sizes) == len(dims) && min(len(scales), len(sizes)) == 0, "needs either %d scales or as many sizes", len(dims))
	for i, size := range sizes {
		require(size >= 0 && (size == 0 || dims[i] > 0), "cannot resize a length of %d to %d", dims[i], size)
		scales = append(scales, float64(size)/float64(max(dims[i], 1)))
	}
	all := make([]scaling, len(dims))
	for i, dim := range dims {
		s, to := scaling{from: dim, scale: scales[i], end: 1}, 0.0
		switch {
		case len(sizes) == 0:
			require(s.scale > 0, "the scale %v is not positive", s.scale)
			to = math.Floor(float64(float32(s.scale) * float32(dim))) // in float32, as the scales were worked out
			s.exact = s.scale * float64(dim)
		case policy == "stretch":
			to = float64(sizes[i])
			s.exact = to
		default:
			s.scale = slices.Min(scales)
			if policy == "not_smaller" {
				s.scale = slices.Max(scales)
			}
			to = math.Round(s.scale * float64(dim))
			s.exact = to
		}
		s.to = tabled(to)
		all[i] = s
	}
	return all
}

// source is the place in the input of an element of the result. Which element is nearest can
// hang on rounding, so that is worked out in float32 as ONNX Runtime does.
func source[F float32 | float64](r resizer, s scaling, i int) float64 {
	x, scale, span, steps := F(i), F(s.scale), F(s.from-1), F(s.exact-1)
	switch r.coordinates {
	case "asymmetric":
		return float64(x / scale)
	case "tf_half_pixel_for_nn":
		return float64((x + 0.5) / scale)
	case "align_corners":
		if s.to == 1 {
			return 0
		}
		return float64(x * span / steps)
	case cropping:
		if s.to == 1 {
			return (s.start + s.end) / 2 * float64(span)
		}
		return float64(F(s.start)*span + x*F(s.end-s.start)*span/F(s.to-1))
	case "half_pixel_symmetric":
		return float64(F(float64(s.from)/2*(1-float64(s.to)/s.exact)) + (x+0.5)/scale - 0.5)
	case "pytorch_half_pixel":
		if s.to == 1 {
			return 0
		}
	}
	return float64((x+0.5)/scale - 0.5)
}

func (r resizer) nearest(s scaling, i int) int {
	x := source[float32](r, s, i)
	switch {
	case r.rounding == "round_prefer_floor":
		return int(math.Ceil(x - 0.5))
	case r.rounding == "round_prefer_ceil":
		return int(math.Floor(x + 0.5))
	case r.rounding == "ceil", r.rounding == "" && s.scale < 1:
		return int(math.Ceil(x))
	default:
		return int(math.Floor(x))
	}
}

func (r resizer) taps(s scaling, i int) []compose.Tap {
	x, narrowing, radius := source[float64](r, s, i), 1.0, 1.0
	if r.antialias {
		narrowing = min(s.scale, 1)
	}
	if r.mode == "cubic" {
		radius = 2
	}
	half := tabled(math.Ceil(radius / narrowing))
	taps, total := make([]compose.Tap, 2*half), 0.0
	for k := range taps {
		at := int(math.Floor(x)) - half + 1 + k
		distance := math.Abs(float64(at)-x) * narrowing
		weight := max(1-distance, 0)
		if r.mode == "cubic" {
			weight = compose.Cubic(r.cubic, distance)
		}
		if r.excludeOutside && (at < 0 || at >= s.from) {
			weight = 0
		}
		taps[k], total = compose.Tap{At: at, Weight: weight}, total+weight
	}
	for k := range taps {
		if total != 0 {
			taps[k].Weight /= total
		}
	}
	return taps
}

func tabulate[T any](s scaling, entry func(scaling, int) T) []T {
	entries := make([]T, s.to)
	for i := range entries {
		entries[i] = entry(s, i)
	}
	return entries
}

func (r resizer) apply(c *dataflow.Context, x *ir.Value, axes []int, all []scaling) *ir.Value {
	dtype, shape := x.DType, slices.Clone(x.Shape)
	for i, s := range all {
		shape[axes[i]] = s.to
	}
	if err := model.CheckSize(array.Of(dtype, shape...)); err != nil { // before any table is made
		panic(err)
	}
	if r.mode != "nearest" {
		x = wide(c, inexact(c, x))
	}
	inside := c.Scalar(array.Bool, 1)
	for i, s := range slices.Backward(all) { // the last axis first, while the others are short
		switch {
		case s.scale == 1 && s.start == 0 && s.end == 1:
			continue
		case r.mode == "nearest":
			x = c.Pick(x, axes[i], tabulate(s, r.nearest))
		default:
			x = c.Resample(x, axes[i], tabulate(s, r.taps))
		}
		if r.coordinates == cropping {
			within := tabulate(s, func(s scaling, i int) bool { x := source[float32](r, s, i); return x >= 0 && x <= float64(s.from-1) })
			inside = c.And(inside, c.Constant(array.From(within, ir.With(ir.Repeat(1, x.Rank()), axes[i], s.to)...)))
		}
	}
	if r.coordinates == cropping {
		x = c.Where(inside, x, r.outside)
	}
	if dtype.Is(array.Integer) && x.DType != dtype {
		x = c.Apply(ir.RoundEven, x)
	}
	return c.Convert(x, dtype)
}
