package npy

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/weft/weft/internal/base/array"
)

// ReadFile reads a .npy file.
func ReadFile(path string) (*array.Array, error) { return readFile(path, Read) }

// ReadArchiveFile reads the arrays of a .npz file, by name.
func ReadArchiveFile(path string) (map[string]*array.Array, error) {
	return readFile(path, ReadArchive)
}

func readFile[T any](path string, read func(io.ReaderAt, int64) (T, error)) (none T, _ error) {
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return none, err
	}
	content, size := io.ReaderAt(file), info.Size()
	if !info.Mode().IsRegular() { // a pipe has no size and cannot seek
		data, err := io.ReadAll(file)
		if err != nil {
			return none, err
		}
		content, size = bytes.NewReader(data), int64(len(data))
	}
	result, err := read(content, size)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// Read reads an array in the .npy format from the size bytes of r.
func Read(r io.ReaderAt, size int64) (*array.Array, error) {
	return readArray(io.NewSectionReader(r, 0, size), size)
}

// ReadArchive reads named arrays in the .npz format from the size bytes of r.
func ReadArchive(r io.ReaderAt, size int64) (map[string]*array.Array, error) {
	archive, err := zip.NewReader(r, size)
	if errors.Is(err, zip.ErrFormat) || isEOF(err) {
		start := make([]byte, 9)
		n, _ := r.ReadAt(start, 0) // however little there is will do
		return nil, wrongFormat(start[:n], ".npz")
	}
	if err != nil {
		return nil, err
	}
	arrays := map[string]*array.Array{}
	unclaimed := uint64(size)
	for _, member := range archive.File {
		if strings.HasSuffix(member.Name, "/data.pkl") {
			return nil, invalid("this is a pickled PyTorch file; save the tensors with safetensors.torch.save_file or np.savez")
		}
		name := strings.TrimSuffix(member.Name, ".npy")
		if arrays[name] != nil {
			return nil, invalid("two arrays are named %q", name)
		}
		if member.CompressedSize64 > unclaimed {
			return nil, invalid("array %q: the archive declares more data than its %d bytes can hold", name, size)
		}
		unclaimed -= member.CompressedSize64
		if arrays[name], err = readMember(member); err != nil {
			return nil, fmt.Errorf("array %q: %w", name, err)
		}
	}
	return arrays, nil
}

// maxDeflateRatio is the most bytes that one byte of a deflate stream can stand for.
const maxDeflateRatio = 1032

func readMember(member *zip.File) (*array.Array, error) {
	most := member.CompressedSize64
	if member.Method != zip.Store {
		most *= maxDeflateRatio
	}
	r, err := member.Open()
	if err != nil {
		return nil, invalid("%v", err)
	}
	defer func() { _ = r.Close() }()
	return readArray(r, int64(min(member.UncompressedSize64, most)))
}

// readArray reads a stream of at most size bytes, and allocates in proportion to that.
func readArray(stream io.Reader, size int64) (*array.Array, error) {
	r := &io.LimitedReader{R: stream, N: size}
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	stored := h.Type
	if h.DType == array.String {
		if stored, err = h.chars.stored(h.Len()); err != nil {
			return nil, err
		}
	}
	if int64(stored.Bytes()) != r.N {
		return nil, invalid("the header declares %v, which is %d bytes, but the file holds %d", h.Type, stored.Bytes(), r.N)
	}
	a := array.New(stored)
	if _, err := io.ReadFull(r, a.Data); err != nil {
		return nil, cutShort(err)
	}
	// An archive compares checksums only when the end of a member is reached.
	if _, err := io.CopyN(io.Discard, stream, 1); err != nil && !errors.Is(err, io.EOF) {
		return nil, cutShort(err)
	}
	if h.swapped {
		for part := range slices.Chunk(a.Data, a.DType.Real().Size()) {
			slices.Reverse(part)
		}
	}
	if h.DType == array.Bool {
		for i, b := range a.Data {
			a.Data[i] = min(b, 1)
		}
	}
	if h.DType == array.String {
		if a, err = decodeStrings(a, h.Shape); err != nil {
			return nil, err
		}
	}
	if h.fortran && h.Rank() > 1 {
		a = fromColumnMajor(a)
	}
	return a, nil
}

// fromColumnMajor reorders elements that are stored with the first axis varying fastest.
func fromColumnMajor(stored *array.Array) *array.Array {
	a, strides := array.NewSpelled(stored.Type), array.Strides(stored.Shape)
	index, at := make([]int, a.Rank()), 0
	for i := range a.Len() {
		a.CopyElement(at, stored, i)
		for axis, dim := range a.Shape {
			index[axis]++
			at += strides[axis]
			if index[axis] < dim {
				break
			}
			index[axis] = 0
			at -= dim * strides[axis]
		}
	}
	return a
}

func isEOF(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

func cutShort(err error) error {
	if isEOF(err) {
		return invalid("the file is cut short")
	}
	return invalid("the file is damaged: %v", err)
}

// wrongFormat says what a file is, from its first eight or nine bytes, when it is not of the format wanted.
func wrongFormat(start []byte, wanted string) error {
	switch text := string(start); {
	case text == "":
		return invalid("the file is empty")
	case strings.HasPrefix(text, magic):
		return invalid("this is a .npy file, with one unnamed array, not a .npz archive")
	case strings.HasPrefix(text, "PK") && wanted == ".npy":
		return invalid("this is an archive such as .npz, not a .npy file with one array")
	case strings.HasPrefix(text, "PK"):
		return invalid("the archive is cut short or damaged")
	case len(text) >= 8 && text[:4] != "\x00\x00\x00\x00" && strings.HasPrefix("\x00\x00\x00\x00{", text[4:]):
		return invalid("this looks like a safetensors file, with named arrays, not a %s file", wanted)
	case len(text) > 1 && text[0] == 0x80 && text[1] <= 5:
		return invalid("this is a pickled Python object, not a %s file", wanted)
	case strings.HasPrefix(text, "version "):
		return invalid("this looks like a Git LFS pointer, not a %s file; fetch the data with git lfs pull", wanted)
	default:
		return invalid("not a %s file", wanted)
	}
}
