package numeric

import "github.com/weft/weft/internal/ir"

func init() {
	recolour := func(name string, f func(s site, pixel, args values) values) {
		plain(name, widened(func(s site, in values) value {
			require(in[0].Rank() > 0 && last(in[0].Shape) == 3, "needs 3 channels, not shape %v", in[0].Shape)
			return s.stack(-1, f(s, s.unstack(in[0], -1), ir.Each(in[1:], s.scalar))...)
		}))
	}
	recolour("RGBToHSV", func(s site, rgb, _ values) values {
		hsv, model := s.toHSV(rgb, s.extremes(rgb)), s.toHSV(rgb, s.pickedExtremes(rgb))
		lit := ir.Each(rgb, func(x value) value { return s.Where(s.Gt(x, 0), x, s.c.Stop(x)) })
		model[1] = s.toHSV(lit, s.pickedExtremes(lit))[1] // TensorFlow's saturation has no gradient in a channel that is 0.
		return ir.Each(ir.Axes(3), func(i int) value { return s.c.Like(hsv[i], model[i]) })
	})
	recolour("HSVToRGB", func(s site, hsv, _ values) values { return s.toRGB(hsv[0], s.Mul(hsv[1], hsv[2]), hsv[2]) })
	recolour("AdjustHue", func(s site, rgb, args values) values {
		ends := s.extremes(rgb)
		hue, chroma := s.hue(rgb, ends)
		hue = s.Add(hue, args[0])
		return s.toRGB(s.Sub(hue, s.Floor(hue)), chroma, ends.most)
	})
	recolour("AdjustSaturation", func(s site, rgb, args values) values {
		hsv := s.toHSV(rgb, s.extremes(rgb))
		return s.toRGB(hsv[0], s.Mul(s.Clamp(s.Mul(hsv[1], args[0]), 0, 1), hsv[2]), hsv[2])
	})
	plain("AdjustContrastv2", widened(func(s site, in values) value {
		x := in[0]
		require(x.Rank() >= 3, "needs images, not shape %v", x.Shape)
		mean := s.ExpandDims(s.Mean(x, []int{-3, -2}), -3, -2)
		return s.Add(s.Mul(s.Sub(x, mean), s.scalar(in[1])), mean)
	}))
}

// extremes is the least and the greatest of a pixel's channels.
type extremes struct{ least, most value }

func (b calc) extremes(rgb values) extremes {
	return extremes{most: b.Max(b.Max(rgb[0], rgb[1]), rgb[2]), least: b.Min(b.Min(rgb[0], rgb[1]), rgb[2])}
}

// pickedExtremes gives a tie to one channel, as TensorFlow's gradient does: the first for the greatest, and the last for the least.
func (b calc) pickedExtremes(rgb values) extremes {
	ends := extremes{rgb[0], rgb[0]}
	for _, x := range rgb[1:] {
		ends = extremes{b.Where(b.Le(x, ends.least), x, ends.least), b.Where(b.Gt(x, ends.most), x, ends.most)}
	}
	return ends
}

// hue is a fraction of the colour wheel. The chroma is the distance from the least channel to the greatest.
func (b calc) hue(rgb values, ends extremes) (hue, chroma value) {
	red, green, blue, most := rgb[0], rgb[1], rgb[2], ends.most
	chroma = b.Sub(most, ends.least)
	coloured := b.Gt(chroma, 0)
	sixth := b.Div(1.0/6, b.Where(coloured, chroma, 1))
	near := func(primary float64, after, before value) value {
		return b.Add(b.Mul(b.Sub(after, before), sixth), primary)
	}
	hue = b.Where(b.Eq(red, most), near(0, green, blue), b.Where(b.Eq(green, most), near(1.0/3, blue, red), near(2.0/3, red, green)))
	return b.Where(coloured, b.Where(b.Lt(hue, 0), b.Add(hue, 1), hue), 0), chroma
}

func (b calc) toHSV(rgb values, ends extremes) values {
	hue, chroma := b.hue(rgb, ends)
	most := ends.most
	lit := b.Gt(most, 0)
	return values{hue, b.Where(lit, b.Div(chroma, b.Where(lit, most, 1)), 0), most}
}

func (b calc) toRGB(hue, chroma, most value) values {
	from := func(sixths int) value { return b.Abs(b.Sub(b.Mul(hue, 6), sixths)) }
	return ir.Each(values{b.Sub(from(3), 1), b.Sub(2, from(2)), b.Sub(2, from(4))}, func(share value) value {
		return b.Sub(most, b.Mul(chroma, b.Sub(1, b.Clamp(share, 0, 1))))
	})
}
