package aot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/manifest"
)

// file is one that a build has a use for. If it has no parts, this build has none, and removes what an earlier one wrote.
type file struct {
	name  string
	parts [][]byte
}

// commit puts the files in dir, or else leaves it as it was.
func commit(ctx context.Context, dir string, files []file) error {
	var replaced []string
	for _, f := range files {
		switch ours, err := wroteIt(filepath.Join(dir, f.name)); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fault.New(err, "cannot write to %s: %v", dir, err)
		case ours:
			replaced = append(replaced, f.name)
		case f.parts != nil:
			return fault.New(fault.ErrInvalid, "%s is in the way: weft did not write it, and will not overwrite it", filepath.Join(dir, f.name))
		}
	}
	var t transaction
	err := t.install(ctx, dir, slices.DeleteFunc(files, func(f file) bool { return f.parts == nil }), replaced)
	if err != nil {
		t.rollBack()
		return fault.New(err, "cannot write to %s: %v", dir, err)
	}
	return os.RemoveAll(t.staging)
}

// wroteIt reports whether a build wrote the file.
func wroteIt(path string) (bool, error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	start, err := io.ReadAll(io.LimitReader(f, int64(elfHeaderBytes+len(manifest.Marker))))
	// Only at these places: a file of the user's may well quote the marker.
	marked := slices.ContainsFunc([]int{0, len("// "), elfHeaderBytes}, func(at int) bool {
		return at < len(start) && bytes.HasPrefix(start[at:], []byte(manifest.Marker))
	})
	return marked, cmp.Or(err, f.Close())
}

// transaction changes a folder in steps that can be taken back.
type transaction struct {
	staging string
	undo    []func() error
}

func (t *transaction) install(ctx context.Context, dir string, files []file, replaced []string) (err error) {
	if err := t.makeDir(filepath.Clean(dir)); err != nil {
		return err
	}
	if t.staging, err = os.MkdirTemp(dir, ".weft-"); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.RemoveAll(t.staging) })
	for _, f := range files {
		if err := cmp.Or(f.write(t.staging), ctx.Err()); err != nil {
			return err
		}
	}
	for _, name := range replaced {
		if err := t.rename(filepath.Join(dir, name), filepath.Join(t.staging, name+".old")); err != nil {
			return err
		}
	}
	for _, f := range files {
		if err := t.rename(filepath.Join(t.staging, f.name), filepath.Join(dir, f.name)); err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := t.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.Remove(dir) })
	return nil
}

func (t *transaction) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	t.undo = append(t.undo, func() error { return os.Rename(to, from) })
	return nil
}

// rollBack stops at a step that fails, so that an old file that cannot be put back is not deleted with the staging folder.
func (t *transaction) rollBack() {
	for _, step := range slices.Backward(t.undo) {
		if step() != nil {
			return
		}
	}
}

func (f file) write(dir string) error {
	out, err := os.OpenFile(filepath.Join(dir, f.name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	for _, part := range f.parts {
		if err == nil {
			_, err = out.Write(part)
		}
	}
	return cmp.Or(err, out.Sync(), out.Close())
}
