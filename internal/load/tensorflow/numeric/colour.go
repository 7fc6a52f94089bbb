package numeric

import "github.com/weft/weft/internal/ir"

func init() {
	recolour := func(name string, f func(s site, pixel, args values) values) {
		plain(name, widened(func(s site, in values) value {
			require(in[0].Rank() > 0 && last(in[0].Shape) == 3, "needs 3 channels, not shape %v", in[0].Shape)
			return s.stack(-1, f(s, s.unstack(in[0], -1), ir.Each(in[1:], s.scalar))...)
		}))
	}
	recolour("RGBToHSV", func(s site, rgb, _ values) values { return s.toHSV(rgb) })
	recolour("HSVToRGB", func(s site, hsv, _ values) values { return s.toRGB(hsv[0], s.Mul(hsv[1], hsv[2]), hsv[2]) })
	recolour("AdjustHue", func(s site, rgb, args values) values {
		hue, chroma, most := s.hue(rgb)
		hue = s.Add(hue, args[0])
		return s.toRGB(s.Sub(hue, s.Floor(hue)), chroma, most)
	})
	recolour("AdjustSaturation", func(s site, rgb, args values) values {
		hsv := s.toHSV(rgb)
		return s.toRGB(hsv[0], s.Mul(s.Clamp(s.Mul(hsv[1], args[0]), 0, 1), hsv[2]), hsv[2])
	})
	plain("AdjustContrastv2", widened(func(s site, in values) value {
		x := in[0]
		require(x.Rank() >= 3, "needs images, not shape %v", x.Shape)
		mean := s.ExpandDims(s.Mean(x, []int{-3, -2}), -3, -2)
		return s.Add(s.Mul(s.Sub(x, mean), s.scalar(in[1])), mean)
	}))
}

// hue is a fraction of the colour wheel. The chroma is the distance from the least channel to the greatest.
func (b calc) hue(rgb values) (hue, chroma, most value) {
	red, green, blue := rgb[0], rgb[1], rgb[2]
	most = b.Max(b.Max(red, green), blue)
	chroma = b.Sub(most, b.Min(b.Min(red, green), blue))
	coloured := b.Gt(chroma, 0)
	sixth := b.Div(1.0/6, b.Where(coloured, chroma, 1))
	near := func(primary float64, after, before value) value {
		return b.Add(b.Mul(b.Sub(after, before), sixth), primary)
	}
	hue = b.Where(b.Eq(red, most), near(0, green, blue), b.Where(b.Eq(green, most), near(1.0/3, blue, red), near(2.0/3, red, green)))
	return b.Where(coloured, b.Where(b.Lt(hue, 0), b.Add(hue, 1), hue), 0), chroma, most
}

func (b calc) toHSV(rgb values) values {
	hue, chroma, most := b.hue(rgb)
	lit := b.Gt(most, 0)
	return values{hue, b.Where(lit, b.Div(chroma, b.Where(lit, most, 1)), 0), most}
}

func (b calc) toRGB(hue, chroma, most value) values {
	from := func(sixths int) value { return b.Abs(b.Sub(b.Mul(hue, 6), sixths)) }
	return ir.Each(values{b.Sub(from(3), 1), b.Sub(2, from(2)), b.Sub(2, from(4))}, func(share value) value {
		return b.Sub(most, b.Mul(chroma, b.Sub(1, b.Clamp(share, 0, 1))))
	})
}
