package format

import (
	"cmp"
	"io"
	"runtime"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/weft/weft/internal/base/arith"
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/limit"
	"github.com/weft/weft/internal/ir/mlir/syntax"
)

// Tensor is a weight or another constant.
type Tensor struct {
	Name    string
	Element Element
	// Array is set by ReadTensors, unless the element type is neither weft's nor Encoded.
	Array *array.Array
	// Shape is set with it. It differs from the array's only if the element type is Encoded.
	Shape []int

	dims            []int64
	message         span
	raw             *span
	external        map[string]string // nil unless the elements are in another file
	values, indices *Tensor           // of a sparse tensor
}

func parseTensor(s span) *Tensor {
	t, entries := &Tensor{message: s}, map[string]string{}
	for number, f := range s.fields() {
		switch number {
		case 1:
			t.dims = f.appendIntegers(t.dims)
		case 2:
			t.Element = Element(f.integer())
		case 3:
			fault.Raise(fault.ErrUnsupported, "tensors that are stored in segments are not supported")
		case 8:
			t.Name = f.text()
		case 9:
			t.raw = new(f.message())
		case 13:
			key, value := parseEntry(f.message())
			entries[key] = value
		case 14:
			if f.integer() == 1 {
				t.external = entries
			}
		}
	}
	return t
}

func parseEntry(s span) (key, value string) {
	for number, f := range s.fields() {
		switch number {
		case 1:
			key = f.text()
		case 2:
			value = f.text()
		}
	}
	return key, value
}

func parseSparse(s span) *Tensor {
	t := &Tensor{}
	for number, f := range s.fields() {
		switch number {
		case 1:
			t.values = parseTensor(f.message())
		case 2:
			t.indices = parseTensor(f.message())
		case 3:
			t.dims = f.appendIntegers(t.dims)
		}
	}
	if t.values == nil || t.indices == nil {
		corrupt("a sparse tensor lacks its values or its indices")
	}
	t.Name, t.Element = t.values.Name, t.values.Element
	return t
}

// ReadTensors reads the elements of all tensors. open opens a file of external data
// by its path from the model's folder, which it must not leave.
func (m *Model) ReadTensors(open func(path string) (File, error)) (err error) {
	l := &loader{open: open, files: map[string]*dataFile{}}
	defer l.close()
	defer l.store.Close()
	defer fault.Catch(&err)
	for _, t := range m.tensors {
		t.Array = l.read(t)
		*t = Tensor{Name: t.Name, Element: t.Element, Array: t.Array, Shape: t.Shape} // lets go of the file
	}
	return nil
}

func (t *Tensor) fail(format string, args ...any) {
	corrupt("tensor %q "+format, append([]any{t.Name}, args...)...)
}

func (t *Tensor) arrayType() array.Type {
	typ := array.Type{DType: elements[t.Element].dtype, Shape: make([]int, len(t.dims))}
	for i, dim := range t.dims {
		typ.Shape[i] = int(dim)
		if int64(typ.Shape[i]) != dim {
			t.fail("has the dimension %d", dim)
		}
	}
	if err := typ.Check(); err != nil {
		t.fail("has no valid shape: %s", err.Message)
	}
	return typ
}

// storedType is the type of the tensor's Array.
func (t *Tensor) storedType() array.Type {
	typ := t.arrayType()
	if t.Element.Encoded() {
		return array.Of(array.Uint8, arith.CeilDiv(typ.Len(), 8/cmp.Or(elements[t.Element].packed, 8)))
	}
	return typ
}

// read allocates nothing until it knows that a file holds the elements.
func (l *loader) read(t *Tensor) *array.Array {
	if elements[t.Element].dtype == 0 {
		return nil
	}
	t.Shape = t.arrayType().Shape
	typ := t.storedType()
	switch {
	case t.values != nil && (t.Element.Encoded() || typ.DType == array.String):
		return nil
	case typ.DType == array.String:
		return t.readStrings(typ)
	case t.values != nil:
		return l.densify(t, typ)
	case t.external != nil:
		return l.readExternal(t, typ)
	case t.raw != nil:
		if t.raw.length() != int64(typ.Bytes()) {
			t.fail("is %v, of %d bytes, but holds %d", typ, typ.Bytes(), t.raw.length())
		}
		return l.readInline(t, typ)
	default:
		return t.readList(typ)
	}
}

func (l *loader) readRaw(typ array.Type, file io.ReaderAt, at int64) *array.Array {
	if f, ok := file.(File); ok {
		file = f.ReaderAt
	}
	if a := l.store.Read(typ, file, at); a != nil { // only ever on a little-endian machine
		return a
	}
	a := array.New(typ)
	if typ.Len() > 0 {
		readAt(file, a.Data, at)
	}
	syntax.SwapIfBigEndian(a)
	return normalised(a)
}

func (t *Tensor) readList(typ array.Type) *array.Array {
	list, part := elements[t.Element].list, typ.DType.Real()
	want, got := typ.Bytes()/part.Size(), 0
	leastBytes := int64(want)
	if list.encoding != protowire.VarintType {
		leastBytes *= int64(part.Size())
	}
	if leastBytes > t.message.length() {
		t.fail("is %v, but holds at most %d bytes", typ, t.message.length())
	}
	a := array.New(typ)
	parts := &array.Array{Type: array.Of(part, want), Data: a.Data}
	for number, f := range t.message.fields() {
		if number != list.number {
			continue
		}
		for bits := range f.numbers(list.encoding) {
			if got < want {
				parts.SetBits(got, bits)
			}
			got++
		}
	}
	if got != want {
		t.fail("is %v, but holds %d numbers", typ, got)
	}
	return normalised(a)
}

func (t *Tensor) readStrings(typ array.Type) *array.Array {
	var list []string
	for number, f := range t.message.fields() {
		if number == 6 {
			list = append(list, f.text())
		}
	}
	if len(list) != typ.Len() {
		t.fail("is %v, but holds %d strings", typ, len(list))
	}
	return array.FromStrings(list, typ.Shape...)
}

// normalised makes each Bool 0 or 1, in place.
func normalised(a *array.Array) *array.Array {
	if a.DType == array.Bool {
		for i, x := range a.Data {
			a.Data[i] = min(x, 1)
		}
	}
	return a
}

func (l *loader) densify(t *Tensor, typ array.Type) *array.Array {
	if typ.Bytes() > limit.SparseBytes-l.sparseBytes {
		fault.Raise(fault.ErrLimit, "sparse tensor %q is %v: a model's sparse tensors may expand to %d bytes", t.Name, typ, limit.SparseBytes)
	}
	l.sparseBytes += typ.Bytes()
	values, indices := l.read(t.values), l.read(t.indices)
	dims := typ.Shape
	if indices != nil && indices.Rank() == 1 {
		dims = []int{typ.Len()}
	}
	if indices == nil || indices.DType != array.Int64 || indices.Len() != values.Len()*len(dims) {
		t.fail("needs an int64 index for each value")
	}
	a, size := array.New(typ), typ.DType.Size()
	for i := range values.Len() {
		at := 0
		for axis, dim := range dims {
			index := indices.Int(i*len(dims) + axis)
			if index < 0 || index >= int64(dim) {
				t.fail("has the index %d, which is outside %v", index, typ)
			}
			at = at*dim + int(index)
		}
		copy(a.Data[at*size:], values.Data[i*size:][:size])
	}
	runtime.KeepAlive(values) // they may be stored
	runtime.KeepAlive(indices)
	return a
}
