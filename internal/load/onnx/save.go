package onnx

import (
	"context"
	"crypto/rand"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/base/atomicfile"
	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/load/beside"
	"github.com/weft/weft/internal/load/onnx/format"
)

// LargestFile is the size in bytes that protobuf's readers take.
const LargestFile = math.MaxInt32

// Save writes to path the model at original, with other elements for some initializers. The copy is one file if that has at most largest bytes.
//
// Otherwise its data goes first, to a name that no file has. So the one rename of the model switches from all the old weights to all the new.
func Save(path, original string, weights map[string]*array.Array, largest int64) error {
	file, err := format.RandomAccess(os.Open(original))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	dataPath := path + "." + strings.ToLower(rand.Text()[:12]) + ".data"
	var copier *format.Copier
	var model, data format.Content
	err = func() (err error) {
		defer blame(original, &err)
		defer fault.Catch(&err)
		copier = format.NewCopier(file, format.External(beside.OnDisk(original)), weights)
		if model, data = copier.Plan(""); model.Size > largest {
			model, data = copier.Plan(filepath.Base(dataPath))
		}
		if model.Size > largest {
			fault.Raise(fault.ErrLimit, "without its external data the model has %d bytes, but a file may have only %d", model.Size, largest)
		}
		return nil
	}()
	if copier != nil {
		defer copier.Close()
	}
	if err != nil {
		return err
	}
	if data.Size > 0 {
		if err := atomicfile.Write(context.Background(), dataPath, data.Write); err != nil {
			return err
		}
	}
	err = atomicfile.Write(context.Background(), path, func(w io.Writer) error {
		defer func() { _ = file.Close() }() // Windows cannot replace a file that is open
		return model.Write(w)
	})
	if err != nil && data.Size > 0 {
		_ = os.Remove(dataPath) // the first error says more
	}
	return err
}
