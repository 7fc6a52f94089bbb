// Package images has the kernel that decodes image files, with Go's decoders and TensorFlow's conventions.
package images

import (
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"strings"

	"golang.org/x/image/bmp"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/run/text"
)

func init() { text.Register[Decode]("tf.DecodeImage") }

// Animation says what becomes of a GIF.
type Animation uint8

const (
	// FirstFrame takes its first frame.
	FirstFrame Animation = iota
	// OnlyFrame refuses one with more frames.
	OnlyFrame
	// AllFrames gives a leading axis of frames, for the other formats too.
	AllFrames
	// NoGIF refuses it. This serves an op whose result has that axis for a GIF alone, since ranks cannot depend on data.
	NoGIF
)

// Decode takes one file of any format, and gives its pixels as [height, width, channels].
type Decode struct {
	Channels  int         // 0 for those that the file has
	DType     array.DType // Uint8, Uint16, or Float32 from 0 to 1
	Animation Animation
}

// format is a kind of file. Those that other packages register with package image are not used, so that all programs decode alike.
type format struct {
	name, magic string
	header      func(io.Reader) (image.Config, error)
	decode      func(d Decode, file string) *array.Array
}

var formats = []format{
	{"JPEG", "\xff\xd8\xff", jpeg.DecodeConfig, Decode.jpeg},
	{"PNG", "\x89PNG\r\n\x1a\n", png.DecodeConfig, Decode.png},
	{"GIF", "GIF8", gif.DecodeConfig, Decode.gif},
	{"BMP", "BM", bmp.DecodeConfig, Decode.bmp},
}

// Kernel implements text.Op.
func (d Decode) Kernel() (text.Kernel, error) {
	return func(in []*array.Array) ([]*array.Array, error) {
		file := in[0].Strings[0]
		for _, f := range formats {
			if strings.HasPrefix(file, f.magic) {
				header := read(file, f.header)
				requireSize(file, float64(header.Width)*float64(header.Height))
				out := f.decode(d, file)
				if d.Animation == AllFrames && out.Rank() == 3 {
					out.Shape = append([]int{1}, out.Shape...)
				}
				return []*array.Array{out}, nil
			}
		}
		return nil, fault.New(fault.ErrInvalid, "the string %.12q… is no JPEG, PNG, GIF or BMP file", file)
	}, nil
}

func read[T any](file string, decode func(io.Reader) (T, error)) T {
	decoded, err := decode(strings.NewReader(file))
	if err != nil {
		fault.Raise(fault.ErrInvalid, "the image cannot be decoded: %v", err)
	}
	return decoded
}

// requireSize keeps a header from claiming much memory, or more than a file of its size can fill.
func requireSize(file string, pixels float64) {
	const mostPerByte = 1 << 14 // Deflate gives 1032 bytes for one, and a PNG may have 8 pixels in each.
	if most := min(limit.ImagePixels, mostPerByte*float64(len(file))); pixels > most {
		fault.Raise(fault.ErrLimit, "the image claims %.0f pixels, and the limit for a file of %d bytes is %.0f", pixels, len(file), most)
	}
}

// channels chooses the number of channels, given the file's own and those to which its format converts.
func (d Decode) channels(own int, allowed ...int) int {
	for _, n := range allowed {
		if n == d.Channels {
			return n
		}
	}
	if d.Channels != 0 {
		fault.Raise(fault.ErrInvalid, "an image of this format gives %v channels, not %d", allowed, d.Channels)
	}
	return own
}

// widen converts bytes to the result's type.
func (d Decode) widen(bytes *array.Array) *array.Array {
	switch d.DType {
	case array.Uint16:
		return converted(bytes, func(x uint8) uint16 { return uint16(x) << 8 })
	case array.Float32:
		return converted(bytes, func(x uint8) float32 { return float32(x) * (1.0 / 0xff) })
	default:
		return bytes
	}
}

func converted[From, To array.Element](a *array.Array, convert func(From) To) *array.Array {
	out := array.New(array.Of(array.DTypeOf[To](), a.Shape...))
	to := array.View[To](out)
	for i, x := range array.View[From](a) {
		to[i] = convert(x)
	}
	return out
}

// raster fills an array from the samples of each pixel, of which it takes the first few.
func raster[T uint8 | uint16](bounds image.Rectangle, channels int, pixel func(x, y int) [4]T) *array.Array {
	out := array.New(array.Of(array.DTypeOf[T](), bounds.Dy(), bounds.Dx(), channels))
	next := array.View[T](out)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			samples := pixel(x, y)
			for c := range channels {
				next[c] = samples[c]
			}
			next = next[channels:]
		}
	}
	return out
}
