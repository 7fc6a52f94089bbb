package onnx_test

import (
	"math"
	"slices"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft"
	"github.com/weft/weft/onnx"
)

// These functions write the parts of a model, which may be as wrong as a test likes.
// Each gives a field of the message that holds such a part.

const (
	float32Type = 1
	uint8Type   = 2
	int8Type    = 3
	int32Type   = 6
	int64Type   = 7
	stringType  = 8
	scaleType   = 24
	float8Type  = 17
	int4Type    = 22
)

func field[T string | []byte](number protowire.Number, parts ...T) []byte {
	var body []byte
	for _, part := range parts {
		body = append(body, part...)
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), body)
}

func integers(number protowire.Number, xs ...int64) (fields []byte) {
	for _, x := range xs {
		fields = protowire.AppendVarint(protowire.AppendTag(fields, number, protowire.VarintType), uint64(x))
	}
	return fields
}

func floats(number protowire.Number, xs ...float32) (fields []byte) {
	for _, x := range xs {
		fields = protowire.AppendFixed32(protowire.AppendTag(fields, number, protowire.Fixed32Type), math.Float32bits(x))
	}
	return fields
}

func texts(number protowire.Number, xs ...string) (fields []byte) {
	for _, x := range xs {
		fields = append(fields, field(number, x)...)
	}
	return fields
}

func model(opset int64, graph ...[]byte) []byte {
	return slices.Concat(integers(1, 10), field(7, graph...), field(8, integers(2, opset)))
}

// input has an open dimension, named n, for each -1.
func input(name string, element int64, dims ...int64) []byte {
	var shape []byte
	for _, dim := range dims {
		if dim < 0 {
			shape = append(shape, field(1, field(2, "n"))...)
		} else {
			shape = append(shape, field(1, integers(1, dim))...)
		}
	}
	return field(11, field(1, name), field(2, field(1, integers(1, element), field(2, shape))))
}

func output(name string) []byte { return field(12, field(1, name)) }

func nodeBody(op, output string, inputs []string, attributes ...[]byte) []byte {
	return slices.Concat(texts(1, inputs...), field(2, output), field(4, op), slices.Concat(attributes...))
}

func node(op, output string, inputs []string, attributes ...[]byte) []byte {
	return field(1, nodeBody(op, output, inputs, attributes...))
}

func of(names ...string) []string { return names }

func attribute(name string, value []byte) []byte { return field(5, field(1, name), value) }

func tensorBody(name string, element int64, dims []int64, data []byte) []byte {
	return slices.Concat(field(8, name), integers(2, element), integers(1, dims...), data)
}

func weight(name string, element int64, dims []int64, data []byte) []byte {
	return field(5, tensorBody(name, element, dims, data))
}

func external(pairs ...string) []byte {
	fields := integers(14, 1)
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, field(13, field(1, pair[0]), field(2, pair[1]))...)
	}
	return fields
}

func load(data []byte) (*weft.Model, error) {
	return onnx.LoadFS(fstest.MapFS{"m.onnx": {Data: data}}, "m.onnx")
}

// result calls a model that has just been loaded, and returns its float32 output y.
func result(t *testing.T, m *weft.Model, in map[string]weft.Tensor) []float32 {
	t.Helper()
	out, err := m.Call(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return weft.Data[float32](out["y"])
}

func wantElements[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
