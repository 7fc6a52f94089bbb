package nn

import "github.com/weft/weft"

// QuantizedDense is a [Dense] layer whose weight is stored in 8 or 4 bits. Of its tensors only the bias can be trained.
type QuantizedDense struct {
	Weight weft.Quantized // [out, in], the transpose of a Dense layer's
	Bias   weft.Tensor    // [out], or absent
	// QuantizeInput has Apply round its input to 8 bits, as [weft.Quantized.MatVecQuantized] describes.
	QuantizeInput bool
}

// Quantize returns the layer with its weight rounded, in blocks along the inputs.
func (d Dense) Quantize(how weft.Quantization) QuantizedDense {
	require(d.Weight.Rank() == 2, "Quantize", "the weight must be [in, out], not %v", d.Weight.Shape())
	return QuantizedDense{Weight: d.Weight.Transpose().Quantize(how), Bias: d.Bias}
}

// Apply takes [..., in] to [..., out].
func (d QuantizedDense) Apply(x weft.Tensor) weft.Tensor {
	if d.QuantizeInput {
		return biased(d.Weight.MatVecQuantized(x), d.Bias)
	}
	return biased(d.Weight.MatVec(x), d.Bias)
}

// QuantizedEmbedding is an [Embedding] whose table is stored in 8 or 4 bits.
// The same table can be the Weight of a [QuantizedDense] that gives a score for each row.
type QuantizedEmbedding struct {
	Table weft.Quantized // [count, width]
}

// Quantize returns the layer with its table rounded, in blocks along each vector.
func (e Embedding) Quantize(how weft.Quantization) QuantizedEmbedding {
	return QuantizedEmbedding{e.Table.Quantize(how)}
}

// Apply takes integers of any shape to Float32 [..., width], and decodes only the rows that they name.
// One out of range fails the call with [weft.ErrAssertion].
func (e QuantizedEmbedding) Apply(g *weft.Graph, ids weft.Tensor) weft.Tensor {
	return e.Table.Take(weft.CheckIndex(g, ids, e.Table.Shape()[0])).Dequantize()
}
