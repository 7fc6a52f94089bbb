// Package safetensors reads and writes arrays in the safetensors format.
package safetensors

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	format "github.com/nlpodyssey/safetensors"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
)

// dtypes is indexed by the format's own.
var dtypes = []array.DType{
	format.BOOL: array.Bool,
	format.I8:   array.Int8, format.I16: array.Int16, format.I32: array.Int32, format.I64: array.Int64,
	format.U8: array.Uint8, format.U16: array.Uint16, format.U32: array.Uint32, format.U64: array.Uint64,
	format.F16: array.Float16, format.BF16: array.BFloat16, format.F32: array.Float32, format.F64: array.Float64,
}

// view stands in for format.TensorView, whose constructor refuses scalars.
type view struct{ a *array.Array }

func (v view) DType() format.DType { return format.DType(slices.Index(dtypes, v.a.DType)) }
func (v view) Data() []byte        { return v.a.Data }
func (v view) DataLen() uint64     { return uint64(len(v.a.Data)) }

func (v view) Shape() []uint64 {
	shape := make([]uint64, v.a.Rank())
	for i, dim := range v.a.Shape {
		shape[i] = uint64(dim)
	}
	return shape
}

// Write writes arrays under their names.
func Write(w io.Writer, arrays map[string]*array.Array) error {
	views := map[string]view{}
	for name, a := range arrays {
		if a.DType == array.String {
			return fault.New(fault.ErrUnsupported, "%q holds strings, which the format cannot: save it in a .npz file", name)
		}
		if !slices.Contains(dtypes, a.DType) {
			return fault.New(fault.ErrUnsupported, "%q is %v, which is unsupported: save its real and imaginary parts", name, a.DType)
		}
		if name == "__metadata__" {
			return fault.New(fault.ErrInvalid, "the format reserves the name %q", name)
		}
		views[name] = view{a}
	}
	return format.SerializeToWriter(views, nil, w)
}

// Detect reports whether a file that starts so is in this format: it has the length of a JSON object, and then that.
func Detect(start []byte) bool { return len(start) > 8 && string(start[4:9]) == "\x00\x00\x00\x00{" }

// ReadFile reads all arrays of a file.
func ReadFile(path string) (map[string]*array.Array, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	arrays, err := Read(data)
	if err != nil {
		return nil, fault.New(err, "%s: %v", path, err)
	}
	return arrays, nil
}

var unknownDType = regexp.MustCompile(`tensor (".*"): invalid DType string value "(\w+)"`)

// Read reads all arrays from a file's content, which it does not keep.
func Read(data []byte) (map[string]*array.Array, error) {
	switch {
	case bytes.HasPrefix(data, []byte("version https://git-lfs.")):
		return nil, fault.New(fault.ErrInvalid, "this is a Git LFS pointer, not a safetensors file; fetch the data with git lfs pull")
	case !Detect(data) && bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return nil, fault.New(fault.ErrInvalid, "this is a zip archive, such as a .npz or a PyTorch file, not a safetensors file")
	}
	arrays, err := parse(data)
	if err == nil {
		return arrays, nil
	}
	if found := unknownDType.FindStringSubmatch(err.Error()); found != nil {
		return nil, fault.New(fault.ErrUnsupported, "%s has the dtype %s, which is not supported", found[1], found[2])
	}
	return nil, fault.New(fault.ErrInvalid, "not a whole safetensors file: %v", err)
}

func parse(data []byte) (map[string]*array.Array, error) {
	file, err := format.Deserialize(data)
	if err != nil {
		return nil, err
	}
	arrays := map[string]*array.Array{}
	for _, named := range file.Tensors() {
		stored := named.TensorView
		t := array.Type{DType: dtypes[stored.DType()]}
		for _, dim := range stored.Shape() {
			if dim > array.MaxBytes {
				return nil, fmt.Errorf("%q has a dimension of %d", named.Name, dim)
			}
			t.Shape = append(t.Shape, int(dim))
		}
		if err := t.Check(); err != nil {
			return nil, fmt.Errorf("%q: %w", named.Name, err)
		}
		if t.DType == array.Bool && slices.ContainsFunc(stored.Data(), func(b byte) bool { return b > 1 }) {
			return nil, fmt.Errorf("%q has a bool that is neither 0 nor 1", named.Name)
		}
		arrays[named.Name] = array.New(t) // the file's bytes need not be aligned
		copy(arrays[named.Name].Data, stored.Data())
	}
	return arrays, nil
}
