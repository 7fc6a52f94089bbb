package numeric

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

func init() {
	define("CropAndResize", func(n *node.Node) single {
		nearest, outside := cropsNearest(n), n.Float("extrapolation_value")
		return func(s site, in values) value {
			s.checkBoxes(in[0], in[1], in[2])
			images, boxes, size := s.Convert(in[0], array.Float32), in[1], s.imageSize(in[3])
			crops := s.crop(images, s.c.Stop(boxes), in[2], size, cropping{nearest: nearest, outside: outside})
			if !s.c.Varies(boxes) {
				return crops
			}
			return s.c.Like(crops, s.Add(crops, s.crop(s.c.Stop(images), boxes, in[2], size, cropping{forBoxes: true})))
		}
	})
	define("CropAndResizeGradImage", func(n *node.Node) single {
		nearest, dtype := cropsNearest(n), n.DType("T")
		return func(s site, in values) value {
			return s.Convert(s.cropGrad(0, in[0], s.full(array.Float32, 0, s.sizes(in[3])...), in[1], in[2], nearest), dtype)
		}
	})
	define("CropAndResizeGradBoxes", func(n *node.Node) single {
		n.Choice("method", "bilinear")
		return func(s site, in values) value {
			return s.cropGrad(1, in[0], s.Convert(in[1], array.Float32), in[2], in[3], false)
		}
	})
	define("ImageProjectiveTransformV2 ImageProjectiveTransformV3", projectiveTransform)
}

func cropsNearest(n *node.Node) bool { return n.Choice("method", "bilinear", "nearest") == "nearest" }

func (s site) checkBoxes(images, boxes, owners value) {
	require(images.Rank() == 4 && images.Shape[1] > 0 && images.Shape[2] > 0, "needs images that have pixels, not shape %v", images.Shape)
	require(boxes.Len() == 4*owners.Len() && (boxes.Len() == 0 || boxes.Rank() == 2 && owners.Rank() == 1), "needs four numbers and an image for each box")
	s.checkIndices("the image", owners, images.Shape[0])
}

// interpolate blends the four pixels around each place, or takes the nearest. pixel adds an axis of channels to whole coordinates.
func (b calc) interpolate(y, x value, nearest bool, pixel func(y, x value) value) value {
	if nearest {
		return pixel(b.Apply(ir.RoundAway, y), b.Apply(ir.RoundAway, x))
	}
	top, left := b.Floor(y), b.Floor(x)
	blend := func(from, to, fraction value) value {
		return b.Add(from, b.Mul(b.Sub(to, from), b.Convert(b.ExpandDims(fraction, -1), from.DType)))
	}
	row := func(y value) value { return blend(pixel(y, left), pixel(y, b.Add(left, 1)), b.Sub(x, left)) }
	return blend(row(top), row(b.Add(top, 1)), b.Sub(y, top))
}

// roundedProduct is never fused with a sum: TensorFlow's rounding decides which side of an edge a place is on.
func (b calc) roundedProduct(x, y value) value {
	return b.Convert(b.Mul(b.Convert(x, array.Float64), b.Convert(y, array.Float64)), array.Float32)
}

type cropping struct {
	nearest bool
	outside float64
	// forBoxes is for the gradient of the boxes, which is always bilinear, and 0 at a whole coordinate.
	forBoxes bool
}

func (b calc) crop(images, boxes, owners value, size []int, how cropping) value {
	if owners.Len() == 0 || images.Len() == 0 {
		return b.full(images.DType, 0, owners.Len(), size[0], size[1], images.Shape[3])
	}
	corners, inside := b.unstack(b.ExpandDims(boxes, 1, 2), 3), b.Scalar(array.Bool, 1)
	places := ir.Each([]int{0, 1}, func(axis int) value {
		from, to, end := corners[axis], corners[axis+2], b.Scalar(array.Float32, float64(images.Shape[axis+1]-1))
		place := b.Mul(b.Mul(b.Add(from, to), 0.5), end)
		if size[axis] > 1 {
			steps := b.Iota(array.Of(array.Float32, ir.With([]int{1, 1, 1}, axis+1, size[axis])...), axis+1)
			place = b.Add(b.roundedProduct(from, end), b.roundedProduct(steps, b.Div(b.Mul(b.Sub(to, from), end), size[axis]-1)))
		}
		inside = b.And(inside, b.And(b.Ge(place, 0), b.Le(place, end)))
		if how.forBoxes {
			return b.Where(b.Eq(place, b.Floor(place)), b.Floor(place), place)
		}
		return place
	})
	crops := b.interpolate(places[0], places[1], how.nearest, func(y, x value) value {
		within := func(place value, axis int) value {
			return b.Clamp(b.Convert(place, array.Int32), 0, images.Shape[axis]-1)
		}
		return b.At(images, values{b.ExpandDims(owners, 1, 2), within(y, 1), within(x, 2)})
	})
	return b.Where(b.ExpandDims(inside, -1), crops, how.outside)
}

// cropGrad gives the gradient for the images (operand 0) or for the boxes (1).
func (s site) cropGrad(operand int, dy, images, boxes, owners value, nearest bool) value {
	requireRank(dy, 4, "the gradient")
	s.checkBoxes(images, boxes, owners)
	pair := values{images, boxes}
	return s.pull(dy, func(b calc, args values) value {
		return b.crop(args[operand], args[1-operand], args[2], dy.Shape[1:3], cropping{nearest: nearest, forBoxes: operand == 1})
	}, pair[operand], pair[1-operand], owners)
}

type warp struct {
	nearest bool
	mode    string
}

func projectiveTransform(n *node.Node) single {
	w := warp{n.Choice("interpolation", "NEAREST", "BILINEAR") == "NEAREST", n.Choice("fill_mode", "CONSTANT", "NEAREST", "REFLECT", "WRAP")}
	return func(s site, in values) value {
		images, transforms, size := in[0], in[1], s.imageSize(in[2])
		requireRank(images, 4, "the images")
		require(transforms.Rank() == 2 && transforms.Shape[1] == 8 && (transforms.Shape[0] == 1 || transforms.Shape[0] == images.Shape[0]),
			"needs a transform of 8 numbers, or one for each image")
		fill := s.Scalar(images.DType, 0)
		if len(in) > 3 {
			fill = s.Convert(s.scalar(in[3]), images.DType)
		}
		warped := []dataflow.Value{w.apply(s, images, transforms, size, fill)}
		// TensorFlow's gradient is the inverse warp of the cotangent, which only approximates the derivative.
		return dataflow.Tensors(s.c.Pull(warped, []dataflow.Value{images}, func(cts []dataflow.Value) []dataflow.Value {
			dy := dataflow.Tensors(cts)[0]
			return []dataflow.Value{w.apply(s, dy, s.inverseTransforms(transforms), images.Shape[1:3], s.Scalar(dy.DType, 0))}
		}))[0]
	}
}

// inverseTransforms inverts matrices of 3 by 3 whose last element is 1, and is left out.
func (b calc) inverseTransforms(transforms value) value {
	m := append(b.unstack(transforms, 1), b.full(transforms.DType, 1, transforms.Shape[0]))
	cofactor := func(i, j int) value {
		at := func(di, dj int) value { return m[(i+di)%3*3+(j+dj)%3] }
		return b.Sub(b.Mul(at(1, 1), at(2, 2)), b.Mul(at(1, 2), at(2, 1)))
	}
	return b.stack(1, ir.Each(ir.Axes(8), func(k int) value { return b.Div(cofactor(k%3, k/3), cofactor(2, 2)) })...)
}

func (w warp) apply(s site, images, transforms value, size []int, fill value) value {
	shape := []int{images.Shape[0], size[0], size[1]}
	if images.Len() == 0 {
		return s.Splat(fill, append(shape, images.Shape[3]))
	}
	t, plane := s.unstack(s.ExpandDims(transforms, 1, 2), 3), array.Of(array.Float32, shape...)
	linear := func(byX, byY value, constant any) value {
		return s.Add(s.Add(s.roundedProduct(byX, s.Iota(plane, 2)), s.roundedProduct(byY, s.Iota(plane, 1))), constant)
	}
	depth := linear(t[6], t[7], 1)
	x := s.foldInto(w.mode, s.Div(linear(t[0], t[1], t[2]), depth), images.Shape[2])
	y := s.foldInto(w.mode, s.Div(linear(t[3], t[4], t[5]), depth), images.Shape[1])
	warped := s.interpolate(y, x, w.nearest, func(y, x value) value {
		inside := s.And(s.within(y, images.Shape[1]), s.within(x, images.Shape[2]))
		pixels := s.At(images, append(values{s.positions(shape, 0)}, s.convertAll(array.Int32, y, x)...))
		pixels = s.Where(s.ExpandDims(inside, -1), pixels, fill)
		if w.nearest {
			return pixels
		}
		return s.Convert(pixels, array.Float32)
	})
	return s.Where(s.ExpandDims(s.Eq(depth, 0), -1), fill, s.Convert(warped, images.DType))
}

// foldInto brings a coordinate back into an axis of n pixels, as a fill mode says.
func (b calc) foldInto(mode string, x value, n int) value {
	below, above := b.Lt(x, 0), b.Gt(x, n-1)
	periods := func(x value, period int) value { return b.Mul(b.Floor(b.Div(x, period)), period) }
	switch {
	case mode == "CONSTANT":
		return x
	case mode == "WRAP" && n > 1:
		x = b.Where(below, b.Add(x, b.Mul(b.Add(b.Floor(b.Div(b.Neg(x), n-1)), 1), n)), b.Where(above, b.Sub(x, b.Mul(b.Floor(b.Div(x, n-1)), n)), x))
	case mode == "REFLECT" && n > 1:
		before, after := b.Add(x, periods(b.Neg(x), 2*n)), b.Sub(x, periods(x, 2*n))
		x = b.Where(below, b.Where(b.Lt(before, -n), b.Add(before, 2*n), b.Sub(-1, before)),
			b.Where(above, b.Where(b.Ge(after, n), b.Sub(2*n-1, after), after), x))
	}
	return b.Clamp(x, 0, n-1)
}
