package numeric

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/compose"
	"github.com/weft/weft/internal/load/tensorflow/node"
)

// Positions are computed in float32, with a rounding after each step, as TensorFlow's kernels
// do: one unit in the last place can pick another pixel.

func init() {
	resizing("ResizeBilinear", "ResizeBilinearGrad", grid.bilinear)
	resizing("ResizeBicubic", "ResizeBicubicGrad", grid.bicubic)
	resizing("ResizeArea", "", grid.area)
	define("ResizeNearestNeighbor", func(n *node.Node) single {
		g := gridOf(n)
		return func(s site, in values) value {
			if s.sizedByData(in[0]) {
				return s.resizeOpen(in[0], s.imageSize(in[1]), g.openNearest)
			}
			return s.resize(in[0], s.imageSize(in[1]), g.nearest)
		}
	})
	define("ResizeNearestNeighborGrad", func(n *node.Node) single {
		g := gridOf(n)
		return func(s site, in values) value {
			dy, size := in[0], s.imageSize(in[1])
			requireRank(dy, 4, "the gradient")
			return s.resizeGrad(dy, []int{dy.Shape[0], size[0], size[1], dy.Shape[3]}, g.nearest)
		}
	})
	define("ScaleAndTranslate", func(n *node.Node) single {
		k := kernelOf(n)
		return func(s site, in values) value {
			return s.resize(s.Convert(in[0], array.Float32), s.imageSize(in[1]), s.scaling(k, in[2], in[3]))
		}
	})
	define("ScaleAndTranslateGrad", func(n *node.Node) single {
		k := kernelOf(n)
		return func(s site, in values) value { return s.resizeGrad(in[0], in[1].Shape, s.scaling(k, in[2], in[3])) }
	})
}

func resizing(name, gradient string, method func(g grid, axis, i, from, to int) []tap) {
	samplerOf := func(n *node.Node) sampler {
		g := gridOf(n)
		return func(axis, i, from, to int) []tap { return method(g, axis, i, from, to) }
	}
	define(name, func(n *node.Node) single {
		g, taps := gridOf(n), samplerOf(n)
		return func(s site, in values) value {
			if name == "ResizeBilinear" && s.sizedByData(in[0]) {
				return s.resizeOpen(in[0], s.imageSize(in[1]), g.openBilinear)
			}
			return s.resize(s.Convert(in[0], array.Float32), s.imageSize(in[1]), taps)
		}
	})
	define(gradient, func(n *node.Node) single {
		taps := samplerOf(n)
		return func(s site, in values) value { return s.Convert(s.resizeGrad(in[0], in[1].Shape, taps), in[1].DType) }
	})
}

// A tap is one input pixel's share in an output pixel. Its index is clamped into the image.
type tap struct {
	index  int
	weight float32
}

// A sampler gives the taps of output i on an axis (0 for the height) whose length goes from one size to another.
type sampler func(axis, i, from, to int) []tap

func (s site) imageSize(x value) []int {
	requireShape(x, []int{2}, "the size")
	size := s.sizes(x)
	require(slices.Min(size) > 0 && slices.Max(size) < 1<<24, "the size %v is out of range", size)
	return size
}

// resize resamples the height and then the width.
func (b calc) resize(x value, size []int, taps sampler) value {
	require(x.Rank() == 4 && x.Shape[1] > 0 && x.Shape[2] > 0, "needs images that have pixels, not shape %v", x.Shape)
	b.Fix(x, 1, 2)
	for axis, to := range size {
		x = b.resample(x, axis+1, ir.Each(ir.Axes(to), func(i int) []tap { return taps(axis, i, x.Shape[axis+1], to) }))
	}
	return x
}

func (b calc) resizeGrad(dy value, shape []int, taps sampler) value {
	requireRank(dy, 4, "the gradient")
	return b.pull(dy, func(b calc, x values) value { return b.resize(x[0], dy.Shape[1:3], taps) }, b.full(dy.DType, 0, shape...))
}

// resample gives each position of an axis the sum of its taps.
func (b calc) resample(x value, axis int, rows [][]tap) value {
	if !slices.ContainsFunc(rows, func(row []tap) bool { return len(row) != 1 || row[0].weight != 1 }) {
		return b.Pick(x, axis, ir.Each(rows, func(row []tap) int { return row[0].index }))
	}
	width := max(slices.Max(ir.Each(rows, func(row []tap) int { return len(row) })), 1)
	return b.Resample(x, axis, ir.Each(rows, func(row []tap) []compose.Tap {
		taps := make([]compose.Tap, width)
		for k := range taps {
			if k < len(row) {
				taps[k] = compose.Tap{At: row[k].index, Weight: float64(row[k].weight)}
			} else if k > 0 { // An unused tap must not bring in a NaN from afar.
				taps[k].At = taps[k-1].At
			}
		}
		return taps
	}))
}

// grid says how output pixels lie on the input.
type grid struct{ corners, centres bool }

func gridOf(n *node.Node) grid {
	g := grid{n.Bool("align_corners"), flag(n, "half_pixel_centers")}
	require(!g.corners || !g.centres, "align_corners excludes half_pixel_centers")
	return g
}

func (g grid) scale(from, to int) float32 {
	if g.corners && to > 1 {
		return float32(from-1) / float32(to-1)
	}
	return float32(from) / float32(to)
}

func floor32(x float32) int { return int(math.Floor(float64(x))) }
func ceil32(x float32) int  { return int(math.Ceil(float64(x))) }

// source is the pixel at or before output i, and the distance from it.
func (g grid) source(i, from, to int) (before int, fraction float32) {
	place := float32(float32(i) * g.scale(from, to))
	if g.centres {
		place = float32((float32(i)+0.5)*g.scale(from, to)) - 0.5
	}
	return floor32(place), place - float32(floor32(place))
}

func (g grid) nearest(_, i, from, to int) []tap {
	place := float32(i)
	if g.centres {
		place += 0.5
	}
	place *= g.scale(from, to)
	if g.corners {
		return []tap{{int(math.Round(float64(place))), 1}}
	}
	return []tap{{floor32(place), 1}}
}

func (g grid) bilinear(_, i, from, to int) []tap {
	if from == to {
		return []tap{{i, 1}}
	}
	before, fraction := g.source(i, from, to)
	return []tap{{before, 1 - fraction}, {before + 1, fraction}}
}

// bicubic rounds the fraction to 1024ths, since TensorFlow reads its weights from a table.
func (g grid) bicubic(_, i, from, to int) []tap {
	before, fraction := g.source(i, from, to)
	rounded, sharpness := math.RoundToEven(float64(fraction)*1024)/1024, -0.75
	if g.centres {
		sharpness = -0.5
	}
	var taps []tap
	for k := -1; k <= 2; k++ {
		if index := before + k; !g.centres || index >= 0 && index < from {
			taps = append(taps, tap{index, float32(compose.Cubic(sharpness, math.Abs(float64(k)-rounded)))})
		}
	}
	if g.centres {
		return normalised(taps)
	}
	return taps
}

func normalised(taps []tap) []tap {
	var total float32
	for _, t := range taps {
		total += t.weight
	}
	if max(total, -total) < 1e-35 {
		return nil
	}
	return ir.Each(taps, func(t tap) tap { return tap{t.index, t.weight / total} })
}

func (g grid) area(_, i, from, to int) []tap {
	scale := g.scale(from, to)
	start, end := float32(float32(i)*scale), float32(float32(i+1)*scale)
	var taps []tap
	for k := floor32(start); k < ceil32(end); k++ {
		taps = append(taps, tap{k, (min(float32(k+1), end) - max(float32(k), start)) / scale})
	}
	return taps
}

// A kernel weighs pixels by their distance, up to its radius.
type kernel struct {
	radius    float32
	weight    func(distance float64) float64
	antialias bool
}

func lanczos(radius float64) kernel {
	return kernel{radius: float32(radius), weight: func(x float64) float64 {
		if x <= 1e-3 {
			return 1
		}
		return radius * math.Sin(math.Pi*x) * math.Sin(math.Pi*x/radius) / (math.Pi * math.Pi * x * x)
	}}
}

var kernels = map[string]kernel{
	"lanczos1": lanczos(1), "lanczos3": lanczos(3), "lanczos5": lanczos(5),
	"gaussian": {radius: 1.5, weight: func(x float64) float64 {
		if x == 1.5 {
			return 0
		}
		return math.Exp(-2 * x * x)
	}},
	"box":       {radius: 1, weight: func(x float64) float64 { return 0.5 + 0.5*float64(cmp.Compare(0.5, x)) }},
	"triangle":  {radius: 1, weight: func(x float64) float64 { return 1 - x }},
	"keyscubic": {radius: 2, weight: func(x float64) float64 { return compose.Cubic(-0.5, x) }},
	"mitchellcubic": {radius: 2, weight: func(x float64) float64 {
		if x < 1 {
			return (7.0/6*x-2)*x*x + 8.0/9
		}
		return ((-7.0/18*x+2)*x-10.0/3)*x + 16.0/9
	}},
}

func kernelOf(n *node.Node) kernel {
	k, ok := kernels[strings.ToLower(n.Text("kernel_type"))]
	if !ok {
		n.Refuse("kernel_type %q", n.Text("kernel_type"))
	}
	k.antialias = n.Bool("antialias")
	return k
}

func (s site) scaling(k kernel, scale, translation value) sampler {
	requireShape(scale, []int{2}, "the scale")
	requireShape(translation, []int{2}, "the translation")
	numbers := s.c.Floats(s.Concat(0, scale, translation))
	require(min(numbers[0], numbers[1]) > 1e-30, "the scales %v must be positive", numbers[:2])
	return func(axis, i, from, _ int) []tap {
		inverse, stretch := float32(1/numbers[axis]), float32(1)
		if k.antialias {
			stretch = max(inverse, 1)
		}
		centre := float32((float32(i)+0.5)*inverse) - float32(inverse*float32(numbers[2+axis]))
		if !(centre >= 0 && centre <= float32(from)) {
			return nil
		}
		reach := min(float32(k.radius*stretch), float32(from+1))
		var taps []tap
		for index := max(ceil32(centre-reach-0.5), 0); index <= min(floor32(centre+reach-0.5), from-1); index++ {
			if distance := math.Abs(float64(float32((float32(index) + 0.5 - centre) * (1 / stretch)))); distance <= float64(k.radius) {
				taps = append(taps, tap{index, float32(k.weight(distance))})
			}
		}
		return normalised(taps)
	}
}
