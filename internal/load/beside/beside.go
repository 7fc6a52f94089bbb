// Package beside opens the files that a model names, such as its weights or vocabularies, and keeps it from reading any others.
package beside

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/base/fault"
)

// Opener opens a file by its path from the model's folder. That must be a path which Local has given.
type Opener func(name string) (fs.File, error)

// Local cleans a path from any system, and reports whether it stays within the folder at which it starts.
func Local(name string) (clean string, ok bool) {
	clean = path.Clean(strings.ReplaceAll(name, `\`, "/"))
	return clean, fs.ValidPath(clean) && filepath.IsLocal(clean) && clean != "."
}

// OnDisk is for the model at a path on disk. Links are followed, and must end inside the model's folder or,
// if the model is itself a link, inside that of its target: a model hub's cache keeps all of a model's files so.
func OnDisk(model string) Opener {
	return func(name string) (fs.File, error) {
		target, err := resolve(filepath.Join(filepath.Dir(model), filepath.FromSlash(name)))
		if err != nil {
			return nil, err
		}
		folder, _ := resolve(filepath.Dir(model))
		linked, _ := resolve(model)
		for _, root := range []string{folder, filepath.Dir(linked)} {
			if inside, err := filepath.Rel(root, target); err == nil && filepath.IsLocal(inside) {
				if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
					return nil, fault.New(fault.ErrInvalid, "it is not a regular file")
				}
				return os.OpenInRoot(root, inside)
			}
		}
		return nil, fault.New(fault.ErrInvalid, "it is a link that leaves the model's folder")
	}
}

func resolve(name string) (string, error) {
	name, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(name)
}

// In is for the model at a path in fsys. It follows no link.
func In(fsys fs.FS, model string) Opener {
	return func(name string) (fs.File, error) {
		at := path.Dir(model)
		for part := range strings.SplitSeq(name, "/") {
			at = path.Join(at, part)
			info, err := fs.Lstat(fsys, at)
			if err != nil {
				return nil, err
			}
			if !info.IsDir() && !info.Mode().IsRegular() {
				return nil, fault.New(fault.ErrInvalid, "%s is a link or a special file, which could leave the model's folder", at)
			}
		}
		return fsys.Open(at)
	}
}
