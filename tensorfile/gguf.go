package tensorfile

import (
	"github.com/weft/weft"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/gguf"
	"github.com/weft/weft/internal/bridge"
)

// GGUF is what a GGUF file holds. Each tensor is in Tensors or in Quantized. Its shape is
// row-major, the reverse of what llama.cpp prints, so a dense layer's weight is [out, in].
type GGUF struct {
	// Metadata has each value in the Go type of the same name, such as uint32, bool or string.
	// An array is a slice of that type, and an array of arrays is an []any of slices.
	Metadata map[string]any
	// Tensors has those of the types F16, BF16, F32, F64, I8, I16, I32 and I64.
	Tensors map[string]weft.Tensor
	// Quantized has those of the types Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q4_K, Q5_K and Q6_K, with
	// exactly their values. Codes of 5 or 6 bits take 8 in memory.
	Quantized map[string]weft.Quantized
}

// ReadGGUF reads a little-endian GGUF file of version 2 or 3, the format of llama.cpp.
// A tensor of another type than those that [GGUF] lists is a [weft.ErrUnsupported].
func ReadGGUF(path string) (GGUF, error) {
	file, err := gguf.ReadFile(path)
	if err != nil {
		return GGUF{}, err
	}
	read := GGUF{file.Metadata, map[string]weft.Tensor{}, map[string]weft.Quantized{}}
	for name, t := range file.Tensors {
		if t.Scales == nil {
			read.Tensors[name] = bridge.Tensor(t.Elements)
			continue
		}
		q := weft.Quantized{Codes: bridge.Tensor(t.Elements), Scales: bridge.Tensor(t.Scales)}
		if t.Offsets != nil {
			q.Offsets = bridge.Tensor(t.Offsets)
		}
		read.Quantized[name] = q
	}
	return read, nil
}

// readLeavesOfGGUF names the parts of quantised tensors as Save would.
func readLeavesOfGGUF(path string) (map[string]weft.Tensor, error) {
	file, err := ReadGGUF(path)
	if err != nil {
		return nil, err
	}
	for _, leaf := range weft.Leaves(file.Quantized) {
		if !file.Tensors[leaf.Path].IsZero() {
			return nil, fault.New(weft.ErrInvalid, "%s: %q names both a tensor and a part of a quantised one: use ReadGGUF", path, leaf.Path)
		}
		file.Tensors[leaf.Path] = leaf.Tensor
	}
	return file.Tensors, nil
}
