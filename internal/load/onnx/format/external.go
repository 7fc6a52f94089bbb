package format

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strconv"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/base/memory"
	"github.com/weft/weft/internal/base/store"
	"github.com/weft/weft/internal/load/beside"
)

// File is an open file that can be read in any order.
type File struct {
	io.ReaderAt
	io.Closer
	Size int64

	mayMap bool
}

// RandomAccess takes the results of opening a file. One that can only be read in order is read whole.
func RandomAccess(f fs.File, err error) (File, error) {
	if err != nil {
		return File{}, err
	}
	info, err := f.Stat()
	if at, ok := f.(io.ReaderAt); ok && err == nil && info.Mode().IsRegular() {
		return File{ReaderAt: at, Closer: f, Size: info.Size()}, nil
	}
	data, err := io.ReadAll(f)
	if err != nil {
		_ = f.Close() // the first error says more
		return File{}, err
	}
	return File{ReaderAt: bytes.NewReader(data), Closer: f, Size: int64(len(data))}, nil
}

// External opens the external data of a model.
func External(open beside.Opener) func(string) (File, error) {
	return func(name string) (File, error) { return RandomAccess(open(name)) }
}

// Mappable is f, with leave to map it on the terms of memory.MapFile.
func (f File) Mappable() File {
	f.mayMap = true
	return f
}

// Mapping makes the files that open gives Mappable.
func Mapping(open func(string) (File, error)) func(string) (File, error) {
	return func(name string) (File, error) {
		f, err := open(name)
		return f.Mappable(), err
	}
}

type loader struct {
	open        func(path string) (File, error)
	files       map[string]*dataFile
	own         dataFile // the model's file
	store       store.Store
	sparseBytes int
}

type dataFile struct {
	File
	read   int64
	mapped []byte                     // the whole file, or nil
	shared map[placement]*array.Array // tied weights name the same bytes twice
}

type placement struct {
	element      Element
	offset, size int64
}

func (l *loader) close() {
	for _, f := range l.files {
		if f.Closer != nil {
			_ = f.Close() // it was only read
		}
	}
}

// maxOpenFiles matters for models that have a file for each tensor.
const maxOpenFiles = 64

func (l *loader) file(t *Tensor) *dataFile {
	name := t.external["location"]
	clean, inside := beside.Local(name)
	if !inside {
		fault.Raise(fault.ErrInvalid, "tensor %q: external data must be inside the model's folder, and %q is not", t.Name, name)
	}
	f := l.files[clean]
	if f == nil {
		f = &dataFile{shared: map[placement]*array.Array{}}
		l.files[clean] = f
		if len(l.files)%maxOpenFiles == 0 {
			l.close()
			for _, other := range l.files {
				other.File = File{}
			}
		}
	}
	if f.Closer == nil {
		var err error
		if f.File, err = l.open(clean); err != nil {
			fault.Raise(err, "tensor %q: external data %q: %v", t.Name, name, err)
		}
	}
	return f
}

func (t *Tensor) entry(key string, otherwise int64) int64 {
	text, found := t.external[key]
	if !found {
		return otherwise
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		t.fail("has external data with the %s %q", key, text)
	}
	return n
}

// locate finds the external data of a tensor, and checks that its file holds as much.
func (l *loader) locate(t *Tensor, typ array.Type) (*dataFile, placement) {
	size := int64(typ.Bytes())
	if length := t.entry("length", size); length != size && length != 0 {
		t.fail("is %v, of %d bytes, but its external data has %d", typ, size, length)
	}
	f, at := l.file(t), placement{t.Element, t.entry("offset", 0), size}
	if at.offset > f.Size || size > f.Size-at.offset {
		t.fail("needs %d bytes from offset %d of %q, which has %d", size, at.offset, t.external["location"], f.Size)
	}
	return f, at
}

// count limits the bytes that are taken from the file. Else a small model could name them over and over.
func (f *dataFile) count(t *Tensor, size int64) {
	f.read += size
	if f.read > 2*f.Size {
		t.fail("and others overlap in %q", t.external["location"])
	}
}

func (l *loader) readExternal(t *Tensor, typ array.Type) *array.Array {
	f, at := l.locate(t, typ)
	if a := f.shared[at]; a != nil && len(a.Data) == typ.Bytes() {
		return store.As(typ, a)
	}
	f.count(t, at.size)
	a := &array.Array{Type: typ, Data: f.view(typ, at)}
	if a.Data == nil {
		a = l.readRaw(typ, f.ReaderAt, at.offset)
	}
	f.shared[at] = a
	return a
}

// readInline reads a tensor whose bytes are in the model's own file. Those lie at any offset, where
// code would read floats slowly, so only narrow weights are mapped: they are read once, to be repacked.
func (l *loader) readInline(t *Tensor, typ array.Type) *array.Array {
	if l.own.ReaderAt == nil {
		l.own.File, _ = t.raw.file.(File)
	}
	if typ.DType.Size() <= 2 {
		if data := l.own.view(typ, placement{t.Element, t.raw.at, t.raw.length()}); data != nil {
			return &array.Array{Type: typ, Data: data}
		}
	}
	return l.readRaw(typ, t.raw.file, t.raw.at)
}

// A process has a limited number of mappings, and a small tensor would hold far more pages than it fills.
const (
	leastMappedFile   = 1 << 20
	leastMappedTensor = 8 << 10
)

// view returns a tensor's elements where they lie in the mapped file, or nil if they must be read.
func (f *dataFile) view(typ array.Type, at placement) []byte {
	if typ.DType == array.Bool || at.size < leastMappedTensor || at.offset%int64(typ.DType.Size()) != 0 {
		return nil
	}
	if file, ok := f.ReaderAt.(*os.File); ok && f.mayMap && f.mapped == nil && f.Size >= leastMappedFile {
		f.mapped, f.mayMap = memory.MapFile(file.Fd(), f.Size), false
	}
	if at.offset+at.size > int64(len(f.mapped)) {
		return nil
	}
	return f.mapped[at.offset:][:at.size:at.size]
}
