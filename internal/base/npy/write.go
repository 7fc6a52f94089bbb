package npy

import (
	"archive/zip"
	"io"

	"github.com/weft/weft/internal/base/array"
)

// Named is an array with its name in an archive.
type Named struct {
	Name  string
	Array *array.Array
}

// Write writes a in the .npy format.
func Write(w io.Writer, a *array.Array) error {
	if a.DType == array.String {
		return writeStrings(w, a)
	}
	if a.DType == array.BFloat16 {
		wide := array.New(array.Of(array.Float32, a.Shape...))
		for i := range a.Len() {
			wide.SetBits(i, a.Bits(i)<<16)
		}
		a = wide
	}
	if _, err := w.Write(formatHeader(a.Type, codes[a.DType], a.DType.Size())); err != nil {
		return err
	}
	_, err := w.Write(a.Data)
	return err
}

// WriteArchive writes the arrays in the .npz format, uncompressed as np.savez does.
func WriteArchive(w io.Writer, arrays []Named) error {
	archive := zip.NewWriter(w)
	for _, named := range arrays {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: named.Name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := Write(member, named.Array); err != nil {
			return err
		}
	}
	return archive.Close()
}
