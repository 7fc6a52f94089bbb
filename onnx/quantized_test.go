package onnx_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft"
)

// fused is a model whose result y comes from one op of com.microsoft. The parts are its inputs and weights.
func fused(op string, inputs []string, settings map[string]int64, parts ...[]byte) []byte {
	attributes := [][]byte{field(7, "com.microsoft")}
	for name, x := range settings {
		attributes = append(attributes, attribute(name, integers(3, x)))
	}
	graph := model(21, slices.Concat(parts...), node(op, "y", inputs, attributes...), output("y"))
	return append(graph, field(8, field(1, "com.microsoft"), integers(2, 1))...)
}

// filled is a weight of bytes that are all the same.
func filled(name string, element int64, b byte, dims ...int64) []byte {
	count := int64(1)
	for _, dim := range dims {
		count *= dim
	}
	return weight(name, element, dims, field(9, slices.Repeat([]byte{b}, int(count))))
}

func ones(name string, dims ...int64) []byte {
	count := 1
	for _, dim := range dims {
		count *= int(dim)
	}
	return weight(name, float32Type, dims, floats(4, slices.Repeat([]float32{1}, count)...))
}

// blockSum adds up two blocks of 16 activations with 4-bit weights that are all 2.
func blockSum(accuracy int64) *weft.Model {
	settings := map[string]int64{"K": 32, "N": 1, "block_size": 16, "accuracy_level": accuracy}
	return must(load(fused("MatMulNBits", of("x", "w", "s"), settings, input("x", float32Type, 32), filled("w", uint8Type, 0xaa, 1, 2, 8), ones("s", 2))))
}

// activations fills the first block with zeros, and starts the second with xs.
func activations(xs ...float32) weft.Tensor {
	all := make([]float32, 32)
	copy(all[16:], xs)
	return weft.From(all)
}

func TestActivationsAreRoundedOnlyAtAccuracyLevel4(t *testing.T) {
	for accuracy, want := range []float32{259.5, 259.5, 259.5, 259.5, 258} {
		wantElements(t, result(t, blockSum(int64(accuracy)), tensors{"x": activations(127, 2.5, 0.25)}), want)
	}
}

func TestRoundingActivationsHidesNoNaNOrInfinity(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		y := float64(result(t, blockSum(4), tensors{"x": activations(1, float32(x), 3)})[0])
		if !math.IsNaN(y) && !math.IsInf(y, 0) {
			t.Errorf("an activation of %v gives %v", x, y)
		}
	}
}

func TestRoundedActivationsKeepTheirDerivative(t *testing.T) {
	m := blockSum(4)
	slopes := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return m.Apply(g, tensors{"x": x})["y"].Sum() })
	})
	wantElements(t, weft.Data[float32](must(slopes.Call(t.Context(), activations(127, 2.5, 0.25)))), slices.Repeat([]float32{2}, 32)...)
}

func TestOneRowByALargeMatrixMakesUpForItsRounding(t *testing.T) {
	const columns = 1 << 13
	settings := map[string]int64{"K": 32, "N": columns, "block_size": 16, "accuracy_level": 4}
	m := must(load(fused("MatMulNBits", of("x", "w", "s"), settings,
		input("x", float32Type, 32), filled("w", uint8Type, 0xaa, columns, 2, 8), ones("s", 2*columns))))
	x := activations(127, 2.5, 0.25)
	// What rounding leaves is at most a half, and is itself rounded to 127ths of that.
	if y := result(t, m, tensors{"x": x}); !(math.Abs(float64(y[0])-259.5) <= 0.5/127+1e-4) || y[columns-1] != y[0] {
		t.Errorf("got %v and %v, want nearly 259.5", y[0], y[columns-1])
	}
	slopes := weft.Jit(func(g *weft.Graph, x weft.Tensor) weft.Tensor {
		return weft.Grad(g, x, func(x weft.Tensor) weft.Tensor { return m.Apply(g, tensors{"x": x})["y"].Sum() })
	})
	wantElements(t, weft.Data[float32](must(slopes.Call(t.Context(), x))), slices.Repeat([]float32{2 * columns}, 32)...)
}

// A table may be shared with MatMulNBits, so its rows of zero points are padded to whole bytes as that op's are.
func TestGathersPaddedRowsOfZeroPoints(t *testing.T) {
	for bits, zeros := range map[int64]string{4: "\x21\xf3\x23\xf0", 2: "\xf9\xcb"} {
		m := must(load(fused("GatherBlockQuantized", of("w", "at", "s", "z"), map[string]int64{"bits": bits, "block_size": 16},
			filled("w", uint8Type, 0, 2, 6*bits), input("at", int64Type, 2), ones("s", 2, 3),
			weight("z", uint8Type, []int64{2, bits / 2}, field(9, zeros)))))
		var want []float32
		for _, zero := range []float32{3, 2, 0, 1, 2, 3} {
			want = append(want, slices.Repeat([]float32{-zero}, 16)...)
		}
		wantElements(t, result(t, m, tensors{"at": weft.From([]int64{-1, 0})}), want...)
	}
}

func TestNarrowWeightsStayNarrow(t *testing.T) {
	const n = 1 << 23
	for element, size := range map[int64]int{int4Type: n / 2, float8Type: n} {
		data := model(21, weight("w", element, []int64{n}, field(9, make([]byte, size))), input("s", float32Type),
			node("DequantizeLinear", "y", of("w", "s")), output("y"))
		allocated := allocatedBy(func() { must(load(data)) })
		if allocated > uint64(size)*11/10 {
			t.Errorf("loading %d bytes of element type %d allocated %d", size, element, allocated)
		}
	}
}

func TestRefusesOtherUsesOfEncodedWeights(t *testing.T) {
	w, s := filled("w", float8Type, 1, 2), ones("s")
	for name, data := range map[string][]byte{
		"Transpose":        model(21, w, node("Transpose", "y", of("w")), output("y")),
		"QuantizeLinear":   model(21, w, ones("x", 2), s, node("QuantizeLinear", "y", of("x", "s", "w")), output("y")),
		"DequantizeLinear": model(21, w, filled("x", int8Type, 1, 2), node("DequantizeLinear", "y", of("x", "w")), output("y")),
		"CastLike":         model(21, w, s, node("CastLike", "y", of("s", "w")), output("y")),
		"GatherBlock":      fused("GatherBlockQuantized", of("w", "s", "s"), nil, w, s),
		`output "w"`:       model(21, w, output("w")),
	} {
		_, err := load(data)
		wantError(t, err, weft.ErrUnsupported, name, "float8e4m3fn")
	}
}

func TestBadQuantizedOperands(t *testing.T) {
	parts := slices.Concat(ones("x", 1, 32), ones("s"), ones("pair", 2), ones("triple", 3), ones("scales", 2, 1),
		filled("w", uint8Type, 1, 2, 8), filled("z", uint8Type, 1), filled("signed", int8Type, 1),
		weight("nibbles", int4Type, []int64{2, 2}, field(9, "\x01\x02")), weight("at", int64Type, nil, integers(7, 0)),
		weight("groups", int32Type, []int64{32}, integers(5, slices.Repeat([]int64{2}, 32)...)))
	type settings = map[string]int64
	blocks := settings{"K": 32, "N": 1, "block_size": 16}
	for _, c := range []struct {
		op       string
		inputs   []string
		settings settings
		kind     error
		want     string
	}{
		{"MatMulNBits", of("pair", "w", "pair"), blocks, weft.ErrInvalid, "length K"},
		{"MatMulNBits", of("x", "w", "triple"), blocks, weft.ErrInvalid, "float32[3]"},
		{"MatMulNBits", of("x", "x", "pair"), blocks, weft.ErrInvalid, "must be uint8"},
		{"MatMulNBits", of("x", "w", "pair", "", "at"), blocks, weft.ErrInvalid, "g_idx"},
		{"MatMulNBits", of("x", "w", "pair", "", "groups"), blocks, weft.ErrAssertion, "block 2 is out of range"},
		{"MatMulBnb4", of("x", "z", "pair"), settings{"K": 32, "N": 1, "block_size": 16, "quant_type": 1}, weft.ErrInvalid, "1 by 32 codes"},
		{"GatherBlockQuantized", of("w", "at", "pair"), nil, weft.ErrInvalid, "shape [2 1]"},
		{"GatherBlockQuantized", of("w", "at", "scales"), settings{"gather_axis": 1}, weft.ErrInvalid, "last axis"},
		{"GatherBlockQuantized", of("nibbles", "at", "scales", "z"), nil, weft.ErrInvalid, "zero point's type"},
		{"QLinearSigmoid", of("w", "pair", "z", "s", "z"), nil, weft.ErrInvalid, "one scale"},
		{"QLinearSigmoid", of("w", "s", "signed", "s", "z"), nil, weft.ErrInvalid, "zero point's type"},
		{"QLinearSigmoid", of("w", "s", "z", "s", "signed"), nil, weft.ErrInvalid, "must be uint8"},
		{"QLinearSoftmax", of("w", "s", "z", "s", "z"), nil, weft.ErrInvalid, "opset is missing"},
		{"QLinearConcat", of("s", "z", "w", "s"), settings{"axis": 0}, weft.ErrInvalid, "three for each operand"},
		{"QLinearGlobalAveragePool", of("z", "s", "z", "s", "z"), settings{"channels_last": 1}, weft.ErrInvalid, "channel axis"},
		{"QGemm", of("w", "s", "z", "w", "triple", "z"), settings{"transB": 1}, weft.ErrInvalid, "shape [2]"},
		{"GroupQueryAttention", of("x"), settings{"num_heads": 1, "kv_num_heads": 1, "kv_cache_bit_width": 8}, weft.ErrUnsupported, "kv_cache_bit_width"},
	} {
		t.Run(c.op, func(t *testing.T) {
			m, err := load(fused(c.op, c.inputs, c.settings, parts))
			if err == nil {
				_, err = m.Call(t.Context(), nil)
			}
			wantError(t, err, c.kind, c.op, c.want)
		})
	}
}
