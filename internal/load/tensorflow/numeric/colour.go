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
	recolour("HSVToRGB", func(s site, hsv, _ values) values { return s.toRGB(hsv[0], s.mul(hsv[1], hsv[2]), hsv[2]) })
	recolour("AdjustHue", func(s site, rgb, args values) values {
		hue, chroma, most := s.hue(rgb)
		hue = s.add(hue, args[0])
		return s.toRGB(s.sub(hue, s.floor(hue)), chroma, most)
	})
	recolour("AdjustSaturation", func(s site, rgb, args values) values {
		hsv := s.toHSV(rgb)
		return s.toRGB(hsv[0], s.mul(s.clamp(s.mul(hsv[1], args[0]), 0, 1), hsv[2]), hsv[2])
	})
	plain("AdjustContrastv2", widened(func(s site, in values) value {
		x := in[0]
		require(x.Rank() >= 3, "needs images, not shape %v", x.Shape)
		mean := s.ExpandDims(s.Mean(x, []int{-3, -2}), -3, -2)
		return s.add(s.mul(s.sub(x, mean), s.scalar(in[1])), mean)
	}))
}

// hue is a fraction of the colour wheel. The chroma is the distance from the least channel to the greatest.
func (b calc) hue(rgb values) (hue, chroma, most value) {
	red, green, blue := rgb[0], rgb[1], rgb[2]
	most = b.max(b.max(red, green), blue)
	chroma = b.sub(most, b.min(b.min(red, green), blue))
	coloured := b.gt(chroma, 0)
	sixth := b.div(1.0/6, b.where(coloured, chroma, 1))
	near := func(primary float64, after, before value) value {
		return b.add(b.mul(b.sub(after, before), sixth), primary)
	}
	hue = b.where(b.eq(red, most), near(0, green, blue), b.where(b.eq(green, most), near(1.0/3, blue, red), near(2.0/3, red, green)))
	return b.where(coloured, b.where(b.lt(hue, 0), b.add(hue, 1), hue), 0), chroma, most
}

func (b calc) toHSV(rgb values) values {
	hue, chroma, most := b.hue(rgb)
	lit := b.gt(most, 0)
	return values{hue, b.where(lit, b.div(chroma, b.where(lit, most, 1)), 0), most}
}

func (b calc) toRGB(hue, chroma, most value) values {
	from := func(sixths int) value { return b.Abs(b.sub(b.mul(hue, 6), sixths)) }
	return ir.Each(values{b.sub(from(3), 1), b.sub(2, from(2)), b.sub(2, from(4))}, func(share value) value {
		return b.sub(most, b.mul(chroma, b.sub(1, b.clamp(share, 0, 1))))
	})
}
