package textual

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir/open"
	"github.com/weft/weft/internal/load/dataflow"
	"github.com/weft/weft/internal/run/text"
	"github.com/weft/weft/internal/run/text/images"
	"github.com/weft/weft/internal/run/text/tfops"
)

func init() {
	define(rules, "DecodeImage DecodeJpeg DecodePng DecodeGif DecodeBmp", decodeImage)
	define(rules, "DecodeRaw DecodePaddedRaw", func(n source) lowering {
		dtype := n.number("out_type")
		if dtype == array.Bool {
			n.Refuse("type bool")
		}
		step := text.Must(tfops.Raw{DType: dtype, BigEndian: !n.Bool("little_endian")})
		return func(s site, in values) values {
			var length any = dataflow.Found(0, limit.RawBytes/dtype.Size())
			if len(in) > 1 {
				bytes := s.Int(in[1])
				require(bytes > 0, "the length %d must be positive", bytes)
				length = open.Const(bytes / dtype.Size())
			}
			return s.Step(step, in, dataflow.Gives(dtype, s.Dims(want(in[0], array.Text, anyRank)), length))
		}
	})
	define(rules, "DecodeCSV", func(n source) lowering {
		separator := n.Text("field_delim")
		require(len(separator) == 1, "the delimiter %q must be one character", separator)
		step := text.Must(tfops.CSV{Separator: rune(separator[0]), Quotes: n.Bool("use_quote_delim"), Missing: n.Text("na_value"), Columns: n.Ints("select_cols")})
		return func(s site, in values) values {
			var results []dataflow.Result
			for _, fallback := range in[1:] {
				results = append(results, dataflow.Like(fallback.DType, want(in[0], array.Text, anyRank)))
			}
			return s.Step(step, in, results...)
		}
	})
}

func decodeImage(n source) lowering {
	op := images.Decode{Channels: 3, DType: array.Uint8, Animation: images.OnlyFrame}
	n.Ignore("dct_method", "acceptable_fraction") // Go has one transform, and no truncated file is recovered.
	if n.Defines("channels") {
		op.Channels = n.Int("channels")
	}
	if n.Defines("dtype") {
		op.DType = n.DType("dtype")
	}
	require(op.Channels >= 0 && op.Channels <= 4 && (op.DType == array.Uint8 || op.DType == array.Uint16 || op.DType == array.Float32),
		"an image cannot have %d channels of %v", op.Channels, op.DType)
	dims := []any{dataflow.Found(0, limit.ImageSide), dataflow.Found(1, limit.ImageSide), op.Channels}
	if op.Channels == 0 {
		dims[2] = dataflow.Found(2, 4)
	}
	switch {
	case n.GetOp() == "DecodeGif":
		op.Animation, dims = images.AllFrames, append([]any{dataflow.Found(2, 1)}, dims...)
	case n.Defines("expand_animations") && n.Bool("expand_animations"):
		op.Animation = images.NoGIF
	case n.Defines("expand_animations"):
		op.Animation = images.FirstFrame
	}
	step := text.Must(op)
	return func(s site, in values) values {
		return s.Step(step, values{s.single(in[0])}, dataflow.Gives(op.DType, dims...))
	}
}
