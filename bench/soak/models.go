package main

import (
	"bytes"
	"fmt"
	"slices"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/onnx"
	"github.com/weft/weft/stablehlo"
	"github.com/weft/weft/tensorflow"
)

// width makes a weight of 4 MiB, which is large enough to be packed outside Go's heap.
const width = 1024

// weight is an element of the matrix by which every model multiplies. Sums of them are exact.
func weight(row, column int) float32 { return float32((row+3*column)%7 - 3) }

// kind is a format, with a file that computes the product of an input of any number of rows and the matrix.
type kind struct {
	name, input, output string
	load                func(...weft.Option) (*weft.Model, error)
}

func kinds() []kind {
	elements := make([]float32, width*width)
	for i := range elements {
		elements[i] = weight(i/width, i%width)
	}
	matrix := array.From(elements).Data
	files := fstest.MapFS{
		"m.mlir": {Data: stableHLOFile(matrix)}, "m.onnx": {Data: onnxFile(matrix, false)},
		"cut.onnx": {Data: onnxFile(matrix, true)}, "m.pb": {Data: graphDefFile(matrix)},
	}
	return []kind{
		{"StableHLO", "arg0", "out0", func(o ...weft.Option) (*weft.Model, error) { return stablehlo.LoadFS(files, "m.mlir", o...) }},
		{"ONNX", "x", "y", func(o ...weft.Option) (*weft.Model, error) { return onnx.LoadFS(files, "m.onnx", o...) }},
		{"ONNX with a cut", "x", "y", func(o ...weft.Option) (*weft.Model, error) { return onnx.LoadFS(files, "cut.onnx", o...) }},
		{"TensorFlow", "x", "y", func(o ...weft.Option) (*weft.Model, error) {
			return tensorflow.LoadFS(files, "m.pb", append(o, tensorflow.WithFetches("y"))...)
		}},
	}
}

func stableHLOFile(matrix []byte) []byte {
	return fmt.Appendf(nil, `func.func @main(%%x: tensor<?x%[1]dxf32>) -> tensor<?x%[1]dxf32> {
  %%w = stablehlo.constant dense<"0x%[2]X"> : tensor<%[1]dx%[1]dxf32>
  %%y = stablehlo.dot_general %%x, %%w, contracting_dims = [1] x [0] : (tensor<?x%[1]dxf32>, tensor<%[1]dx%[1]dxf32>) -> tensor<?x%[1]dxf32>
  return %%y : tensor<?x%[1]dxf32>
}`, width, matrix)
}

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), bytes.Join(parts, nil))
}

func text(number protowire.Number, s string) []byte { return field(number, []byte(s)) }

func integer(number protowire.Number, x uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), x)
}

const float32Code = 1 // in both formats

// onnxFile has, if cut, a further result whose shape depends on data.
func onnxFile(matrix []byte, cut bool) []byte {
	shape := field(2, field(1, text(2, "rows")), field(1, integer(1, width)))
	graph := slices.Concat(
		field(5, text(8, "w"), integer(2, float32Code), integer(1, width), integer(1, width), field(9, matrix)),
		field(1, text(1, "x"), text(1, "w"), text(2, "y"), text(4, "MatMul")),
		field(11, text(1, "x"), field(2, field(1, integer(1, float32Code), shape))),
		field(12, text(1, "y")),
	)
	if cut {
		graph = slices.Concat(graph, field(1, text(1, "x"), text(2, "places"), text(4, "NonZero")), field(12, text(1, "places")))
	}
	return slices.Concat(integer(1, 10), field(7, graph), field(8, integer(2, 17)))
}

func graphDefFile(matrix []byte) []byte {
	attr := func(key string, value []byte) []byte { return field(5, text(1, key), field(2, value)) }
	ofFloats, dim := attr("dtype", integer(6, float32Code)), field(2, integer(1, width))
	return slices.Concat(
		field(1, text(1, "x"), text(2, "Placeholder"), ofFloats),
		field(1, text(1, "w"), text(2, "Const"), ofFloats, attr("value", field(8, integer(1, float32Code), field(2, dim, dim), field(4, matrix)))),
		field(1, text(1, "y"), text(2, "MatMul"), text(3, "x"), text(3, "w"), attr("T", integer(6, float32Code))),
	)
}
