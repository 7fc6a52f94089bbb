package images

import (
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"slices"

	"golang.org/x/image/bmp"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// straight reads a pixel's red, green, blue and alpha in 16 bits. Unlike package color, it does not multiply them by alpha.
func straight(m image.Image) func(x, y int) [4]uint16 {
	wide := func(c color.NRGBA) [4]uint16 {
		return [4]uint16{0x101 * uint16(c.R), 0x101 * uint16(c.G), 0x101 * uint16(c.B), 0x101 * uint16(c.A)}
	}
	switch m := m.(type) {
	case *image.NRGBA:
		return func(x, y int) [4]uint16 { return wide(m.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return func(x, y int) [4]uint16 {
			c := m.NRGBA64At(x, y)
			return [4]uint16{c.R, c.G, c.B, c.A}
		}
	case *image.Paletted:
		var palette [256][4]uint16
		for i, c := range m.Palette {
			palette[i] = wide(color.NRGBAModel.Convert(c).(color.NRGBA))
		}
		return func(x, y int) [4]uint16 { return palette[m.ColorIndexAt(x, y)] }
	}
	opaque := m.(image.RGBA64Image)
	return func(x, y int) [4]uint16 {
		c := opaque.RGBA64At(x, y)
		return [4]uint16{c.R, c.G, c.B, c.A}
	}
}

func highBytes(pixel func(x, y int) [4]uint16) func(x, y int) [4]uint8 {
	return func(x, y int) [4]uint8 {
		p := pixel(x, y)
		return [4]uint8{uint8(p[0] >> 8), uint8(p[1] >> 8), uint8(p[2] >> 8), uint8(p[3] >> 8)}
	}
}

// Offsets in a PNG file, and bits of its colour type.
const (
	pngDepth, pngColourType = 24, 25
	pngColoured, pngAlpha   = 2, 4
)

func (d Decode) png(file string) *array.Array {
	m, depth, kind := read(file, png.Decode), file[pngDepth], int(file[pngColourType])
	own, stored := 1+kind&pngColoured+kind&pngAlpha/pngAlpha, straight(m)
	paletted, _ := m.(*image.Paletted)
	if paletted != nil && slices.ContainsFunc(paletted.Palette, func(c color.Color) bool { _, is := c.(color.NRGBA); return is }) {
		own = 4
	}
	channels, pixel := d.channels(own, 1, 3, 4), stored
	_, isGrey := m.(*image.Gray)
	switch {
	case channels < 3:
		pixel = func(x, y int) [4]uint16 {
			p := stored(x, y)
			return [4]uint16{luma(p, depth), p[3]}
		}
	case channels == 4 && depth < 8 && (isGrey || own == 3): // TensorFlow does not scale the alpha that it adds.
		pixel = func(x, y int) [4]uint16 {
			p := stored(x, y)
			p[3] = 0x101 * (1<<depth - 1)
			return p
		}
	}
	if d.DType == array.Uint8 {
		return raster(m.Bounds(), channels, highBytes(pixel))
	}
	out := raster(m.Bounds(), channels, pixel)
	if d.DType == array.Float32 {
		return converted(out, func(x uint16) float32 { return float32(x) * (1.0 / 0xffff) })
	}
	return out
}

// luma has the weights of ITU-R BT.601. As in libpng, it rounds samples of 16 bits and truncates shorter ones.
func luma(p [4]uint16, depth byte) uint16 {
	sum := 9797*uint32(p[0]) + 19234*uint32(p[1]) + 3737*uint32(p[2])
	if depth == 16 {
		return uint16((sum + 1<<14) >> 15)
	}
	return 0x101 * uint16(sum/0x101>>15)
}

// bmpBits is the offset of the bits per pixel in a BMP file.
const bmpBits = 28

func (d Decode) bmp(file string) *array.Array {
	m := read(file, bmp.Decode)
	if file[bmpBits] == 32 && d.Channels != 3 { // Go's decoder may take the fourth byte for padding.
		fault.Raise(fault.ErrUnsupported, "a BMP file of 32 bits can only be decoded to 3 channels")
	}
	return d.widen(raster(m.Bounds(), d.channels(max(int(file[bmpBits])/8, 1), 3, 4), highBytes(straight(m))))
}

// gif draws each frame over the one before, whatever disposal the file asks for, as TensorFlow does.
func (d Decode) gif(file string) *array.Array {
	var frames []*image.Paletted
	switch d.Animation {
	case NoGIF:
		fault.Raise(fault.ErrUnsupported, "a GIF would give the result another rank: export the model with expand_animations=False, or with decode_gif")
	case FirstFrame:
		frames = append(frames, read(file, gif.Decode).(*image.Paletted))
	default:
		frames = read(file, gif.DecodeAll).Image
	}
	if d.Animation == OnlyFrame && len(frames) > 1 {
		fault.Raise(fault.ErrInvalid, "the GIF has %d frames, so it needs decode_gif or decode_image", len(frames))
	}
	// The result is as large as the largest frame, not as the screen.
	var size image.Point
	for _, frame := range frames {
		size = image.Pt(max(size.X, frame.Rect.Dx()), max(size.Y, frame.Rect.Dy()))
	}
	requireSize(file, float64(len(frames))*float64(size.X)*float64(size.Y))
	out := array.New(array.Of(array.Uint8, len(frames), size.Y, size.X, d.channels(3, 3)))
	var previous []byte
	for i, frame := range frames {
		canvas, pixel := out.Data[i*3*size.X*size.Y:][:3*size.X*size.Y], highBytes(straight(frame))
		copy(canvas, previous)
		drawn := frame.Rect.Intersect(image.Rectangle{Max: size})
		for y := drawn.Min.Y; y < drawn.Max.Y; y++ {
			for x := drawn.Min.X; x < drawn.Max.X; x++ {
				if p := pixel(x, y); p[3] != 0 {
					copy(canvas[3*(y*size.X+x):], p[:3])
				}
			}
		}
		previous = canvas
	}
	if d.Animation != AllFrames {
		out.Shape = out.Shape[1:]
	}
	return d.widen(out)
}
