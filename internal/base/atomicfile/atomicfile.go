// Package atomicfile replaces files whole or not at all.
package atomicfile

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Write gives the file at path all that write produces, or else leaves it as it was.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	err := replace(ctx, path, write)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // the temporary name would only confuse
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(ctx context.Context, path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() { // a pipe or a device must not be renamed over
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// os.CreateTemp would ignore the umask and make the file private.
	temporary := filepath.Join(filepath.Dir(path), ".weft-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if exists {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err = write(stoppable{ctx, file}); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close(), ctx.Err()); err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

// stoppable is a writer that looks at a context, even in the middle of a large array.
type stoppable struct {
	ctx context.Context
	to  io.Writer
}

func (s stoppable) Write(data []byte) (written int, _ error) {
	for part := range slices.Chunk(data, 16<<20) {
		if err := s.ctx.Err(); err != nil {
			return written, err
		}
		n, err := s.to.Write(part)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
