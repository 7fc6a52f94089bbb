package gguf

import (
	"slices"

	"github.com/weft/weft/internal/base/array"
)

// format is a way to store elements, in records of equal size. A quantised record has one block or several.
type format struct {
	name          string
	length, bytes int         // of a record
	dtype         array.DType // of the elements, or else of the scales and offsets

	unpack  func(record []byte, to unpacked) // nil for plain elements
	block   int                              // how many elements share a scale
	nibbles bool                             // whether the codes have 4 bits
	offsets bool
}

// unpacked is the room for one record's parts. Each code has a byte.
type unpacked struct{ codes, scales, offsets []byte }

func plain(dtype array.DType) format {
	return format{name: dtype.String(), length: 1, bytes: dtype.Size(), dtype: dtype}
}

// formats is indexed by the number that stands for each in a file.
var formats = map[uint32]format{
	0: plain(array.Float32), 1: plain(array.Float16), 28: plain(array.Float64), 30: plain(array.BFloat16),
	24: plain(array.Int8), 25: plain(array.Int16), 26: plain(array.Int32), 27: plain(array.Int64),

	2:  {name: "Q4_0", length: 32, bytes: 18, dtype: array.Float16, unpack: unpackQ40, block: 32, nibbles: true},
	3:  {name: "Q4_1", length: 32, bytes: 20, dtype: array.Float16, unpack: unpackQ41, block: 32, nibbles: true, offsets: true},
	6:  {name: "Q5_0", length: 32, bytes: 22, dtype: array.Float16, unpack: unpackQ50, block: 32},
	7:  {name: "Q5_1", length: 32, bytes: 24, dtype: array.Float16, unpack: unpackQ51, block: 32, offsets: true},
	8:  {name: "Q8_0", length: 32, bytes: 34, dtype: array.Float16, unpack: unpackQ80, block: 32},
	12: {name: "Q4_K", length: 256, bytes: 144, dtype: array.Float32, unpack: unpackQ4K, block: 32, nibbles: true, offsets: true},
	13: {name: "Q5_K", length: 256, bytes: 176, dtype: array.Float32, unpack: unpackQ5K, block: 32, offsets: true},
	14: {name: "Q6_K", length: 256, bytes: 210, dtype: array.Float32, unpack: unpackQ6K, block: 16},
}

// unsupported names the other formats, for errors.
var unsupported = map[uint32]string{
	9: "Q8_1", 10: "Q2_K", 11: "Q3_K", 15: "Q8_K", 16: "IQ2_XXS", 17: "IQ2_XS", 18: "IQ3_XXS", 19: "IQ1_S", 20: "IQ4_NL",
	21: "IQ3_S", 22: "IQ2_S", 23: "IQ4_XS", 29: "IQ1_M", 34: "TQ1_0", 35: "TQ2_0", 39: "MXFP4", 40: "NVFP4", 41: "Q1_0",
}

// read reads the data of a tensor, which is all that r has left.
func (f format) read(r *reader, shape []int) Tensor {
	if f.unpack == nil {
		return Tensor{Elements: &array.Array{Type: array.Of(f.dtype, shape...), Data: r.bytes(r.left)}}
	}
	t := f.allocate(shape)
	record, perRecord := make([]byte, f.bytes), f.length/f.block*f.dtype.Size()
	codes, to := t.Elements.Data, unpacked{codes: make([]byte, f.length)}
	for at := 0; r.left > 0; at += perRecord {
		r.fill(record)
		to.scales = t.Scales.Data[at : at+perRecord]
		if f.offsets {
			to.offsets = t.Offsets.Data[at : at+perRecord]
		}
		f.unpack(record, to)
		codes = codes[f.store(codes, to.codes):]
	}
	return t
}

func (f format) allocate(shape []int) Tensor {
	blocks := slices.Clone(shape)
	blocks[len(blocks)-1] /= f.block
	codes := array.Of(array.Int8, slices.Concat(blocks, []int{f.block})...)
	if f.nibbles {
		codes = array.Of(array.Uint8, slices.Concat(blocks, []int{f.block / 2})...)
	}
	t := Tensor{Elements: array.New(codes), Scales: array.New(array.Of(f.dtype, blocks...))}
	if f.offsets {
		t.Offsets = array.New(t.Scales.Type)
	}
	return t
}

// store writes codes as a Tensor holds them, and returns the number of bytes that they take.
func (f format) store(to, codes []byte) int {
	if !f.nibbles {
		return copy(to, codes)
	}
	for i := range len(codes) / 2 {
		to[i] = codes[2*i] | codes[2*i+1]<<4
	}
	return len(codes) / 2
}
