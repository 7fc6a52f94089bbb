package images

import (
	"image"
	"image/color"
	"image/jpeg"

	"github.com/weft/weft/internal/base/array"
)

func (d Decode) jpeg(file string) *array.Array {
	m, own := read(file, jpeg.Decode), 3
	if _, isGrey := m.(*image.Gray); isGrey {
		own = 1
	}
	channels := d.channels(own, 1, 3)
	var pixel func(x, y int) [4]uint8
	switch planes, _ := m.(*image.YCbCr); {
	case planes != nil && channels == 1:
		pixel = func(x, y int) [4]uint8 { return [4]uint8{planes.Y[planes.YOffset(x, y)]} }
	case planes != nil:
		pixel = interpolated(planes)
	case channels == 1:
		stored := straight(m)
		pixel = func(x, y int) [4]uint8 { return [4]uint8{uint8(luma(stored(x, y), 16) >> 8)} }
	default:
		pixel = highBytes(straight(m))
	}
	return d.widen(raster(m.Bounds(), channels, pixel))
}

// interpolated reads pixels with the chroma interpolated linearly along each axis that is halved, as in libjpeg.
// Package image repeats it, which differs by tens of levels at a coloured edge.
func interpolated(m *image.YCbCr) func(x, y int) [4]uint8 {
	ratio := m.SubsampleRatio
	across := ratio == image.YCbCrSubsampleRatio420 || ratio == image.YCbCrSubsampleRatio422
	down := ratio == image.YCbCrSubsampleRatio420 || ratio == image.YCbCrSubsampleRatio440
	// neighbour gives a pixel in the second nearest sample.
	neighbour := func(at, size int, halved bool) int {
		if !halved {
			return at
		}
		return min(max(at+at%2*2-1, 0), size-1)
	}
	columns := make([][2]int, m.Rect.Dx())
	for x := range columns {
		columns[x] = [2]int{m.COffset(x, 0), m.COffset(neighbour(x, len(columns), across), 0)}
	}
	rows := make([][2]int, m.Rect.Dy())
	for y := range rows {
		rows[y] = [2]int{m.COffset(0, y), m.COffset(0, neighbour(y, len(rows), down))}
	}
	return func(x, y int) [4]uint8 {
		row, column := rows[y], columns[x]
		mix := func(plane []uint8) uint8 {
			near := 3*int(plane[row[0]+column[0]]) + int(plane[row[1]+column[0]])
			far := 3*int(plane[row[0]+column[1]]) + int(plane[row[1]+column[1]])
			return uint8((3*near + far + 8 - x%2) >> 4)
		}
		// Package color scales luma by 0x10101 in place of rounding, which is within a level of it.
		r, g, b := color.YCbCrToRGB(m.Y[m.YOffset(x, y)], mix(m.Cb), mix(m.Cr))
		return [4]uint8{r, g, b}
	}
}
